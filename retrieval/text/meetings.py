"""The words of meetings and mail: their parts, who said what, and what changed. They match folded text."""

import re
from dataclasses import dataclass

from retrieval.text.document_kinds import MEETING, MINUTES
from retrieval.text.grammar import PAST
from retrieval.text.patterns import any_word
from retrieval.text.words import FUNCTION_WORDS, fold, words

MAIL = any_word("e-?mails? mails? messages? threads? mensage(?:m|ns) conversa")
SAYING = any_word(
    r"""said says? wr[io]tes? sent sends? repl(?:y|ied) discuss(?:ed|ions?)? talk(?:ed)? covered happened
    point(?:ed)?_out mention(?:ed)? report(?:ed)? news suggest(?:ed)? propos(?:e|ed)
    di(?:z|sse|sseram|to) fal(?:ou|aram|ado|amos) escreveu mandou enviou respondeu discuti\w+ tratad[oa]s?
    trat(?:ou|amos|aram) rolou aconteceu relatou avisou sugeriu propos"""
)
GATHERING = any_word(r"met meet reuni(?:u|ram|mos)")
SUMMARY = any_word(
    r"""summar(?:y|i[sz]e) sum_up recap gist tl;?dr overview highlights takeaways (?:main|key)_points
    catch_me_up miss(?:ed)? resum(?:o|a|e|ir) principais_pontos pontos_principais perdi"""
)


@dataclass(frozen=True)
class Part:
    """A usual part of minutes."""

    asked: str  # how a question asks for it
    headed: str  # its heading or label
    stated: str = "$^"  # a sentence of this kind under any heading


ATTENDANCE = Part(
    any_word(
        r"""attend(?:ed|ance|ees?) participants? who_was_(?:at|in|there|present)
        (?:who|people)_(?:came|joined)
        particip(?:ou|aram|antes?) quem_(?:estava|esteve|foi)(?=_(?:n[ao]|a|presente)\b) presentes? presenca
        compareceu"""
    ),
    any_word(
        r"""present attend(?:ees|ance|ing) participants roll_call participantes presentes presencas?
        membros_presentes"""
    ),
)
DECISIONS = Part(
    any_word(r"decid\w+ decisions? agreed? outcomes? resolved decis(?:ao|oes) combin\w+ deliber\w+"),
    any_word(r"decisions? resolutions? outcomes? agreements decis(?:ao|oes) delibera\w+ definicoes"),
    any_word(
        r"""decided decision agreed approved resolved resolution consensus voted rejected no_objections
        decid\w+ aprov(?:ad[oa]s?|ou|amos|aram) defini(?:d[oa]s?|u|mos) acordad[oa] combinad[oa] deliber\w+"""
    ),
)
ACTIONS = Part(
    any_word(
        r"""action_items? actions tasks to-?dos next_steps follow-?ups assigned acoes tarefas atribuid[oa]s
        proximos_passos encaminhamentos pendencias fic(?:ou|aram)_de_fazer"""
    ),
    any_word(
        r"""actions? tasks to-?dos? next_steps follow-?ups? acao acoes tarefas proxim[oa]s_(?:passos|etapas)
        encaminhamentos? pendencias responsaveis compromissos"""
    ),
    r"\b(?:action|ai|todo) ?:|\[ \]|☐|"
    + any_word(r"will volunteer(?:s|ed) fic(?:ou|aram)_(?:de|respons\w+|encarregad\w+) irao? vai vao"),
)
AGENDA = Part(any_word("agenda topics pautas? assuntos"), any_word("agenda topics pautas? ordem_do_dia"))
ANNOUNCEMENTS = Part(
    any_word(r"announc\w+ avisos informes anunciad[oa]s?"), any_word("announcements? avisos informes")
)
PARTS = (ATTENDANCE, DECISIONS, ACTIONS, AGENDA, ANNOUNCEMENTS)

_CHANGE = any_word(
    r"""changed? evolved? progress(?:ed)? slip(?:ped)? history timeline over_time
    mud(?:ou|aram|ando) evolu\w+ historico linha_do_tempo ao_longo"""
)
# A question about how something went over time. "How do I change it" and "who changed it" are not.
ASKS_HISTORY = re.compile(
    rf"\b(?:did|has|have)\b.* {_CHANGE}|\bwhat(?:['’]s)? changed\b|\b(?:history|timeline) (?:of|for|on)\b"
    r"|\bover time\b|^(?!quem|por ?que)(?:.* )?"
    r"(?:mud(?:ou|aram|ando)|evolu\w+|historico d\w+|linha do tempo)\b"
)
# A question about how something stands now.
ASKS_STATE = re.compile(
    any_word(
        r"""still yet now current(?:ly)? latest status stand(?:s|ing)? where_are_we in_the_end finally
        actually updates? any_news so_far ainda ja agora hoje atual(?:mente)? situacao afinal andamento
        mais_recente como_(?:esta|estao|anda|andam|ficou|ficaram) em_que_pe no_fi(?:m|nal)"""
    )
)
# A statement that takes back what came before it, whatever that was.
CALLS_OFF = re.compile(
    any_word(
        r"""cancel(?:l?ed|l?ing|ad[oa]s?|amos|ou|ar)? called_off postpon\w+ re-?schedul\w+ delayed disregard
        (?:was|been|is)_(?:moved|changed|pushed) correction scratch_that new_(?:date|time)
        adia(?:d[oa]s?|mos|r) remarc\w+ reagend\w+ prorrog\w+ desconsider\w+ corre[c]ao corrigindo errei
        nov[oa]_(?:data|horario)"""
    )
)
# A statement that may alter an earlier one on its own topic.
REVISES = re.compile(
    f"{CALLS_OFF.pattern}|"
    + any_word(
        r"""cancel\w+ (?:moved?|moving|changed?|pushed|switch(?:ed)?)_to extended revers\w+ revert\w+
        withdraw\w* instead no_longer antecip\w+ revog\w+ troc(?:amos|ou) mud(?:ou|amos) passa_a
        nao_(?:\w+_)?mais desist\w+ suspen[sd]\w+"""
    )
)
# A question about what happened, and not about a rule or a plan.
LOOKS_BACK = re.compile(
    f"{PAST.pattern}|" + any_word("did said wrote sent held disse(?:ram)? dito falamos tratamos propos")
)
# "A meeting" or "every call" is no particular one.
ANY_ONE_MEETING = re.compile(
    rf"\b(?:an?|any|each|every) (?:\w+ )?(?!reuni|assembleia|sessao|plenaria|retrospectiva){MEETING}"
    rf"|\b(?:uma?|cada|toda|qualquer) {MEETING}"
)
# Words that ask about a meeting or a thread without naming a topic.
IDLE = re.compile(
    any_word(
        r"""give get tell show up list please pls quick short brief came come take took place held made people
        we us our group team project main everything anything items points day date there
        dia data faca faz fez da dar diga mostre liste mim gente grupo equipe time projeto ficou ficaram
        asked want wanted pediu quis queria podemos
        sairam tomadas houve feito vez principais pontos tudo favor breve"""
    )
)
# A question about a meeting that is still to come, of which there are no minutes.
ASKS_AHEAD = re.compile(
    r"^(?:when|where|what time)(?: is| will|'s)\b|^(?:quando|onde|que horas) (?:e|sera|vai)\b"
    rf"|^(?:(?!{MEETING}).)*\b(?:next|upcoming|proxim[oa]) (?!steps|passos)(?:\w+ ){{0,2}}{MEETING}"
)
ASKS_WHEN_OR_WHERE = re.compile(
    any_word("when where what_(?:day|date|time) quando onde que_(?:dia|data|horas)")
)
ASKS_FOR_CONTACT = re.compile(
    any_word(
        r"""phone telephone mobile extension number address contact reach title role position job works?
        signature cc copied recipients? to_whom telefone fone celular ramal numero endereco contato cargo
        funcao setor trabalha assinatura copia destinatari\w+ para_quem e-?mail_(?:of|d[oa]) s_e-?mail"""
    )
)
# Its group is the name in "what did Ana write" or "the email from Ana".
NAMES_A_SENDER = re.compile(
    rf"\bwhat (?:did|has|does) ((?:\w+ ){{1,3}}?)(?=write|written|say|said|send|reply)"
    rf"|\bo que (?:[oa] )?((?:\w+ ){{1,3}}?)(?=escreveu|disse|falou|mandou|enviou|respondeu)"
    rf"|{MAIL} (?:from|by|d[oa]) (\w+)|\b(\w+)['’]s (?=(?:\w+ )?{MAIL})"
)


# "Kickoff" and "retro" say which meeting is meant, so they stay in the topic.
_ANY_MEETING = rf"(?!kick|retro|stand|assembl){MEETING}"


def topic_words(question: str) -> list[str]:
    """The words of a question that say what it is about, and not what it wants of a meeting or a thread."""
    frames = [MINUTES, _ANY_MEETING, MAIL, SAYING, GATHERING, SUMMARY, *(part.asked for part in PARTS)]
    rest = re.sub("|".join([*frames, ASKS_STATE.pattern, _CHANGE]), " ", fold(question))
    return [word for word in words(IDLE.sub(" ", rest)) if word not in FUNCTION_WORDS]


def parts_asked(question: str) -> list[Part]:
    return [part for part in PARTS if re.search(part.asked, fold(question))]
