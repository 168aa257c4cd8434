"""Text as LaTeX, and the lines of a preamble that keep any letter from being lost."""

import re
import unicodedata

from heldout.words import printable

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi . pi rho varsigma sigma tau"
_GREEK += " upsilon varphi chi psi omega"
_MATH = {chr(ord("α") + at): f"\\{name}" for at, name in enumerate(_GREEK.split()) if name != "."}
_MATH |= {letter: f"\\{unicodedata.name(letter).split()[-1].title()}" for letter in "ΓΔΘΞΠΣΦΨΩ"} | {"Λ": r"\Lambda"}
_MATH |= {"−": "-", "≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "√": r"\surd"}
_MATH |= {"×": r"\times", "±": r"\pm", "→": r"\rightarrow", "←": r"\leftarrow", "●": r"\bullet", "²": "^2", "³": "^3"}
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "`": "asciigrave", "'": "quotesingle"}
_NAMED |= {'"': "quotedbl", "<": "less", ">": "greater", "|": "bar", "…": "ellipsis"}
_COMMANDS = {sign: f"\\{sign}" for sign in "{}%$&#_"} | {sign: f"\\text{name}{{}}" for sign, name in _NAMED.items()}
_COMMANDS |= {sign: f"${command}$" for sign, command in _MATH.items()}
# A Greek word is no formula, and an apostrophe within a word is no quote.
_AS_IT_IS = re.compile(r"[\u0370-\u03ff]{2,}|(?<=[a-z])'(?=[a-z])")
_LIGATURES = {"--", ",,", "-–", "–-", "‘‘", "’’", "!‘", "?‘"}
_LONG_WORD, _BREAK = re.compile(r"\S{17,}"), r"\penalty500{}"

_FOR_ANY_LETTER = r"""% A letter that the font lacks prints as its code, such as [U+D55C].
% For the letters themselves, use LuaLaTeX, and name a font that has them below.
\newcommand\lackingletter[1]{{\scriptsize[U+#1]}\penalty0{}}
\ifPDFTeX
  \newcommand\anyletter[2]{\ifcsname u8:\detokenize{#2}\endcsname\else
    \DeclareUnicodeCharacter{#1}{\lackingletter{#1}}\fi}
\else
  \usepackage{fontspec}
  \IfFontExistsTF{FONT}{\setmainfont{FONT}[Scale=MatchLowercase]}{}
  \newcommand\anyletter[2]{\begingroup\lccode`~="#1 \lowercase{\endgroup\protected\def~}{%
    \iffontchar\font"#1 \char"#1\relax\hspace{0pt}\else\lackingletter{#1}\fi}\catcode"#1=\active}
\fi"""


def as_tex(text: str) -> str:
    """It needs no macro of heldout's, so that it can be pasted into any paper."""
    text = unicodedata.normalize("NFC", printable(text))
    kept = {at for found in _AS_IT_IS.finditer(text) for at in range(*found.span())}
    breaks = {at for found in _LONG_WORD.finditer(text) for at in _break_points(found)}
    pieces = ["{}"] if text.lstrip().startswith(("[", "*")) else []  # or they are options of \\ or \item
    for at, sign in enumerate(text):
        pieces.append(sign if at in kept else _COMMANDS.get(sign, sign))
        if at in breaks:
            pieces.append(_BREAK)
        elif text[at : at + 2] in _LIGATURES:
            pieces.append(r"\kern0pt{}")
    return "".join(pieces)


def _break_points(word: re.Match[str]) -> list[int]:
    """After a sign, before a capital, and every few letters of a run that is longer than any word."""
    points = [found.end() for found in re.finditer(r"[_/=(,](?=[A-Za-z])|[a-z](?=[A-Z])", word[0])]
    for run in re.finditer(r"[^_/=(,]{25,}", word[0]):
        points += range(run.start() + 6, run.end(), 6)
    return [word.start() + point - 1 for point in points]


def other_letters(tex: str) -> list[str]:
    """Every engine has those of western Europe."""
    return sorted({letter for letter in tex if ord(letter) > 0xFF})


def letter_setup(tex: str) -> list[str]:
    lines = [rf"\anyletter{{{ord(letter):04X}}}{{{letter}}}" for letter in other_letters(tex)]
    font = "Noto Serif CJK KR" if "W" in map(unicodedata.east_asian_width, other_letters(tex)) else "DejaVu Serif"
    return [_FOR_ANY_LETTER.replace("FONT", font), *lines] if lines else []
