"""What Lastro itself says in an answer. These follow the question's language, not the browser's."""

_PHRASES = {
    "unknown": {
        "en": "I don't know: I found no answer to that in the documents you can read.",
        "pt": "Não sei: não encontrei resposta para isso nos documentos que você pode ler.",
    },
    "low_trust": {
        "en": "This answer rests on a source with low trust.",
        "pt": "Esta resposta se apoia em uma fonte de baixa confiança.",
    },
}


def say(phrase: str, language: str, **values: object) -> str:
    return _PHRASES[phrase][language].format(**values)
