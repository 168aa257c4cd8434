from heldout.cli.main import run

if __name__ == "__main__":
    run()
