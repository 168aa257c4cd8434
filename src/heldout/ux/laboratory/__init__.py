"""Laboratory studies: tasks, questionnaires and their planning."""
