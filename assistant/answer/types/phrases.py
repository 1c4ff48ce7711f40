"""What Lastro itself says in an answer. These follow the question's language, not the browser's."""

_PHRASES = {
    "unknown": {
        "en": "I don't know: I found nothing on this in the documents you can read.",
        "pt": "Não sei: não encontrei nada sobre isso nos documentos que você pode ler.",
    },
    "missing_part": {
        "en": "I found no answer to this part: “{part}”",
        "pt": "Não encontrei resposta para esta parte: “{part}”",
    },
    "missing_something": {
        "en": "I found an answer to only part of the question.",
        "pt": "Encontrei resposta para apenas uma parte da pergunta.",
    },
    "claims_removed": {
        "en": "Statements that could not be confirmed in the sources were left out.",
        "pt": "Afirmações que não puderam ser confirmadas nas fontes foram omitidas.",
    },
    "cut_off": {
        "en": "The answer was cut short and may be incomplete.",
        "pt": "A resposta foi interrompida e pode estar incompleta.",
    },
    "continues": {
        "en": "The source has more than is shown here. Open it for the rest.",
        "pt": "A fonte traz mais do que aparece aqui. Abra-a para ver o restante.",
    },
    "backup_model": {
        "en": "A fallback model wrote this answer.",
        "pt": "Um modelo reserva escreveu esta resposta.",
    },
    "model_unavailable": {
        "en": "The language model gave no usable reply.",
        "pt": "O modelo de linguagem não deu uma resposta utilizável.",
    },
    "draft_rejected": {
        "en": "The language model's draft did not pass the checks.",
        "pt": "O rascunho do modelo de linguagem não passou nas verificações.",
    },
    "quoted_instead": {
        "en": "As a fallback, this answer quotes the sources.",
        "pt": "Como alternativa, esta resposta cita as fontes.",
    },
    "unsure": {
        "en": "I'm not sure: these passages may help.",
        "pt": "Não tenho certeza: estes trechos podem ajudar.",
    },
    "below_threshold": {
        "en": "I found no answer to that in sources with the trust that you asked for.",
        "pt": "Não encontrei resposta para isso em fontes com a confiança que você pediu.",
    },
    "hidden_one": {
        "en": "The trust threshold hid 1 relevant passage. Lower it to {lower:g} to see it.",
        "pt": "O limite de confiança ocultou 1 trecho relevante. Reduza-o para {lower:g} para vê-lo.",
    },
    "hidden": {
        "en": "The trust threshold hid {count} relevant passages. "
        "Lower it to {lower:g} to see the most trusted.",
        "pt": "O limite de confiança ocultou {count} trechos relevantes. "
        "Reduza-o para {lower:g} para ver os mais confiáveis.",
    },
    "refused": {
        "en": "I can't help with that request. If it was misread, rephrase it or ask an administrator.",
        "pt": "Não posso ajudar com esse pedido. "
        "Se foi mal entendido, reformule-o ou fale com um administrador.",
    },
    "flagged": {
        "en": "This answer was sent for review. Check its sources before you rely on it.",
        "pt": "Esta resposta foi enviada para revisão. Confira as fontes antes de se basear nela.",
    },
    "held": {
        "en": "This answer is held for review. The outcome will appear in this conversation.",
        "pt": "Esta resposta está retida para revisão. O resultado aparecerá nesta conversa.",
    },
    "masked": {
        "en": "You have partial access to a source of this answer: its figures and personal data are masked.",
        "pt": "Você tem acesso parcial a uma fonte desta resposta: números e dados pessoais estão ocultos.",
    },
    "from_web": {
        "en": "The documents had no answer. This one comes from the web, an external source.",
        "pt": "Os documentos não tinham resposta. Esta vem da web, uma fonte externa.",
    },
    "conflict": {
        "en": "The sources disagree on this. What the other side says is shown with the answer.",
        "pt": "As fontes divergem sobre isso. O que diz o outro lado aparece junto com a resposta.",
    },
    "supersedes": {
        "en": "An earlier source said otherwise. It is shown as history, and the later one holds.",
        "pt": "Uma fonte anterior dizia outra coisa. Ela aparece como histórico, e vale a mais recente.",
    },
    "superseded": {
        "en": "A later source has changed this. What holds now is shown with the answer.",
        "pt": "Uma fonte posterior mudou isso. O que vale agora aparece junto com a resposta.",
    },
    "no_record": {
        "en": "I found no meeting or message of that date.",
        "pt": "Não encontrei reunião nem mensagem dessa data.",
    },
    "official": {
        "en": "Official answer, verified by {name} on {day}.",
        "pt": "Resposta oficial, verificada por {name} em {day}.",
    },
    "official_changed": {
        "en": "This official answer was changed or withdrawn since. Ask again for what holds now.",
        "pt": "Esta resposta oficial foi alterada ou retirada. Pergunte de novo para saber o que vale.",
    },
    "staff": {"en": "staff", "pt": "equipe"},
    "earlier": {"en": "Earlier", "pt": "Antes"},
    "later": {"en": "Later", "pt": "Depois"},
    "day": {"en": "{day:%Y-%m-%d}", "pt": "{day:%d/%m/%Y}"},
    "corrected": {
        "en": "A person wrote this as a correction to: “{subject}”",
        "pt": "Uma pessoa escreveu isto como correção de: “{subject}”",
    },
    "closed": {
        "en": "(Hidden: you may not read its source now.)",
        "pt": "(Oculto: você não pode ler a fonte agora.)",
    },
    "source_replaced": {
        "en": "Source {n} was replaced by a newer version since this answer. Ask again for what holds now.",
        "pt": "A fonte {n} foi substituída por uma versão mais nova. Pergunte de novo para saber o que vale.",
    },
    "source_missing": {
        "en": "Source {n} has gone missing since this answer, and may no longer hold.",
        "pt": "A fonte {n} desapareceu depois desta resposta e pode não valer mais.",
    },
    "source_corrected": {
        "en": "Source {n} was corrected since this answer. Ask again for what holds now.",
        "pt": "A fonte {n} foi corrigida depois desta resposta. Pergunte de novo para saber o que vale.",
    },
    "settled_against": {
        "en": "Staff have settled a conflict against this answer. What holds is: “{text}”",
        "pt": "A equipe resolveu um conflito contra esta resposta. O que vale é: “{text}”",
    },
    "settled_for": {
        "en": "Staff have settled the conflict: this answer's source holds.",
        "pt": "A equipe resolveu o conflito: vale a fonte desta resposta.",
    },
    "settled_no_conflict": {
        "en": "Staff have settled the conflict: both sources hold.",
        "pt": "A equipe resolveu o conflito: as duas fontes valem.",
    },
    "personal_data_masked": {
        "en": "Personal data in this answer is masked under your organization's policy.",
        "pt": "Dados pessoais desta resposta estão mascarados pela política da sua organização.",
    },
    "personal_data_blocked": {
        "en": "I can't answer that: the answer has personal data that your organization's policy blocks.",
        "pt": "Não posso responder: "
        "a resposta tem dados pessoais que a política da sua organização bloqueia.",
    },
    "only_text": {
        "en": "Only the text of your message was read, and not its images or files.",
        "pt": "Só o texto da sua mensagem foi lido, e não as imagens ou os arquivos.",
    },
    "sources": {"en": "Sources", "pt": "Fontes"},
    "says_otherwise": {"en": "Says otherwise", "pt": "Diz o contrário"},
    "nearest": {"en": "Passages that may help", "pt": "Trechos que podem ajudar"},
    "see_also": {"en": "See also", "pt": "Veja também"},
    "trust": {"en": "trust {score:.2f}", "pt": "confiança {score:.2f}"},
    "low_trust": {
        "en": "This answer rests on a source with low trust.",
        "pt": "Esta resposta se apoia em uma fonte de baixa confiança.",
    },
}


def say(phrase: str, language: str, **values: object) -> str:
    return _PHRASES[phrase][language].format(**values)
