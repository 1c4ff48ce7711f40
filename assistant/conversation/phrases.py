"""What Lastro says about a conversation, in the question's language."""

_PHRASES = {
    "greeting": (
        "Hello! Ask me anything about your organization's documents.",
        "Olá! Pergunte o que quiser sobre os documentos da sua organização.",
    ),
    "help": (
        "I answer from the documents, emails and meetings that you can read, and show the source of each "
        "answer. Ask for a fact or a rule, the steps of a procedure, a list, a comparison or the summary "
        "of a topic, or describe your own case. When the documents don't say, I tell you so.",
        "Respondo com os documentos, e-mails e reuniões que você pode ler, e mostro a fonte de cada "
        "resposta. Peça um fato ou uma regra, os passos de um procedimento, uma lista, uma comparação "
        "ou o resumo de um assunto, ou descreva o seu caso. Quando os documentos não dizem, eu aviso.",
    ),
    "thanks": ("Glad to help. Ask again whenever you like.", "Às ordens. Pergunte de novo quando quiser."),
    "empty": (
        "Nothing has been asked in this conversation yet.",
        "Ainda não houve nenhuma pergunta nesta conversa.",
    ),
    "no_answer": ("There is no answer to repeat.", "Não há resposta para repetir."),
    "count": (
        "Before this one, the number of questions in this conversation was {count}.",
        "Antes desta, o número de perguntas nesta conversa era {count}.",
    ),
    "too_few": (
        "The conversation is not that long. These were your questions:",
        "A conversa não é tão longa. Estas foram as suas perguntas:",
    ),
    "not_found": (
        "I found nothing about that in this conversation. These were your questions:",
        "Não encontrei nada sobre isso nesta conversa. Estas foram as suas perguntas:",
    ),
    "no_name": (
        "I found no message in this conversation in which you introduce yourself.",
        "Não encontrei nesta conversa uma mensagem em que você se apresente.",
    ),
    "questions": ("You asked:", "Você perguntou:"),
    "summary": ("This is what was said:", "Isto é o que foi dito:"),
    "only_latest": (
        "Only the latest {shown} of {count} are listed.",
        "A lista traz apenas as {shown} mais recentes de {count}.",
    ),
    "you_wrote": ("You wrote: “{text}”", "Você escreveu: “{text}”"),
    "you_asked": ("You asked: “{text}”", "Você perguntou: “{text}”"),
    "answer_was": ("The answer given was:", "A resposta dada foi:"),
    "answer_to": ("To “{text}”, the answer given was:", "Para “{text}”, a resposta dada foi:"),
    "shortened": ("The main sentence of that answer was:", "A frase principal daquela resposta foi:"),
    "cannot_shorten": (
        "I can't make it shorter without changing its words. The answer given was:",
        "Não consigo encurtar sem mudar as palavras. A resposta dada foi:",
    ),
    "cannot_rewrite": (
        "I don't translate or reword an answer, since that could change what it says. It was:",
        "Não traduzo nem reescrevo uma resposta, pois isso poderia mudar o que ela diz. Ela foi:",
    ),
    "sources": ("That answer cited:", "Aquela resposta citou:"),
    "no_sources": (
        "I have no record of a source for that answer.",
        "Não tenho registro de fonte para aquela resposta.",
    ),
    "with_reviewer": (
        "That answer went to a reviewer. The outcome is shown under it.",
        "Aquela resposta foi para revisão. O resultado aparece abaixo dela.",
    ),
    "outdated": (
        "That answer's source has changed, or you may no longer read it. Ask the question again.",
        "A fonte daquela resposta mudou, ou você não pode mais lê-la. Faça a pergunta de novo.",
    ),
    "unverified": (
        "This repeats the history that was sent with the question. It was not checked against the documents.",
        "Isto repete o histórico enviado com a pergunta. Não foi conferido com os documentos.",
    ),
}


def say(phrase: str, language: str, **values: object) -> str:
    english, portuguese = _PHRASES[phrase]
    return (portuguese if language == "pt" else english).format(**values)
