"""Usability evaluation: inspections, laboratory studies, questionnaires and field logs."""
