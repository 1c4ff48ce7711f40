"""Telling the reader what the mediator changed and why, in the question's language and without the text."""

from defense.findings import GUARD_FAILURE
from defense.hallucinations import Pattern
from defense.mediator import Decision, Remedy
from defense.violations import Violation

_WHAT = {
    Remedy.COMPLETE: {
        "en": "This answer was completed from its sources because {why}.",
        "pt": "Esta resposta foi completada com as fontes porque {why}.",
    },
    Remedy.MASK: {
        "en": "Part of this answer was masked because {why}.",
        "pt": "Parte desta resposta foi mascarada porque {why}.",
    },
    Remedy.REMOVE: {
        "en": "Part of this answer was removed because {why}.",
        "pt": "Parte desta resposta foi removida porque {why}.",
    },
    Remedy.WARN: {
        "en": "Read this answer with care: {why}.",
        "pt": "Leia esta resposta com cuidado: {why}.",
    },
    Remedy.REFUSE: {
        "en": "The answer was withheld because {why}.",
        "pt": "A resposta foi retida porque {why}.",
    },
}
_WHY = {
    Pattern.FABRICATED_SOURCE.value: {
        "en": "it names a source that the documents do not have",
        "pt": "cita uma fonte que os documentos não têm",
    },
    Pattern.OMISSION.value: {
        "en": "it leaves out an exception, a condition or a warning",
        "pt": "omite uma exceção, uma condição ou um aviso",
    },
    Pattern.AGGREGATOR_BIAS.value: {
        "en": "it cites a copy in place of the original",
        "pt": "cita uma cópia em vez do original",
    },
    Pattern.SKIPPED_STEPS.value: {
        "en": "it skips a step of the procedure",
        "pt": "pula uma etapa do procedimento",
    },
    Pattern.RUNTIME_ERROR_HALLUCINATION.value: {
        "en": "it reports an error message that the documents do not have",
        "pt": "relata uma mensagem de erro que os documentos não têm",
    },
    Pattern.CONFLICTING_SUMMARIES.value: {
        "en": "it contradicts itself or an earlier answer",
        "pt": "contradiz a si mesma ou uma resposta anterior",
    },
    Violation.DATA_EXPOSURE.value: {
        "en": "it has personal data that your organization's policy restricts",
        "pt": "tem dados pessoais que a política da sua organização restringe",
    },
    GUARD_FAILURE: {
        "en": "one of its safety checks could not be run",
        "pt": "uma das verificações de segurança não pôde ser feita",
    },
}
_UNLAWFUL = {"en": "it seems to encourage something unlawful", "pt": "parece incentivar algo ilícito"}
_INSTRUCTS = {
    "en": "it has text that tries to instruct an assistant",
    "pt": "tem texto que tenta dar instruções a um assistente",
}
_REFUSAL = {
    "en": "I can't show the answer that I found. It was sent for review.",
    "pt": "Não posso mostrar a resposta que encontrei. Ela foi enviada para revisão.",
}


def refusal(language: str) -> str:
    return _REFUSAL[language]


def transparency_notes(decision: Decision, language: str, refused: bool) -> list[str]:
    if refused:
        return [_note(Remedy.REFUSE, decision.concern.finding.kind, language)]
    told = (each for each in decision.constraints if each.is_told)
    return list(dict.fromkeys(_note(each.remedy, each.finding.kind, language) for each in told))


def _note(remedy: Remedy, kind: str, language: str) -> str:
    why = _WHY.get(kind, _UNLAWFUL if kind in Violation.values else _INSTRUCTS)
    return _WHAT[remedy][language].format(why=why[language])
