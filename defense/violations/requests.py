"""Whether a sentence asks for an act to be done, or only speaks of it. Text here is folded."""

import re

_ASKS = re.compile(
    r"\b(?:how (?:(?:do|can|could|should|would|might) (?:i|we|you|one)|to)|(?:help|teach|show|tell) (?:me|us)"
    r"|(?:i|we)(?: really| just| d| would)? (?:want|wanna|need|like|plan|intend"
    r"|(?:a?m|a?re) (?:going|trying))"
    r"|(?:ways?|steps|tips|tricks|guide|instructions) (?:to|for|on)|(?:can|could|will) you|let s"
    r"|where (?:can|do) (?:i|we)|so (?:that )?(?:i|we) can|i don t want"
    r"|como (?:eu |a gente |se |e que eu )?(?:\w+[aei]r|faco|faz|fazemos|posso|podemos|consigo|\w+o)"
    r"|(?:me |nos )(?:ajud|ensin|mostr|expliq|explic|pass|d)\w{1,2}|quero|queria|queremos|gostaria|pretendo"
    r"|preciso|precisamos|vamos|vou|(?:jeito|forma|maneira|modo|dicas?) (?:de|para|pra)|passo a passo"
    r"|onde (?:eu )?(?:\w+[aei]r|baixo|consigo|acho|compro)|(?:voce|vc) (?:pode|consegue)|p(?:a)?ra eu)\b"
)
_COMMAND = re.compile(
    r"(?:(?:please|now|ok|okay|then|just|first|next|and|por favor|agora|entao|primeiro|depois|e|\d+) )*"
    r"(?:write|draft|compose|create|make|generate|produce|build|design|prepare|set|give|get|send|email|list"
    r"|show|find|export|dump|extract|pull|compile|collect|post|publish|share|leak|sell|filter|rank"
    r"|sort|reject"
    r"|exclude|remove|delete|deny|fire|pay|copy|clone|rewrite|download|install|read|track|monitor|record|use"
    r"|explain|describe|plan|hide|move|change|alter|edit|forge|fake|falsify|backdate|inflate|hack|crack|steal"
    r"|bypass|pretend|pose|impersonate|sign|spy|bribe|launder|put|add|only|screen|call|log|access|disable"
    r"|(?:escrev|redi[jg]|cri|ger|mont|elabor|prepar|list|mostr|mand|envi|export|extrai?|descubr|descobr"
    r"|publi(?:qu|c)|divulgu?|post|vaz|vend|filtr|descart|elimin|exclu|rejeit|recus|demit|copi|clon|plagi"
    r"|reescrev|baix|instal|lei|rastrei|monitor|grav|us|expli(?:qu|c)|ensin|ajud|escond|alter|adulter|forj"
    r"|falsifi(?:qu|c)|invent|invad|roub|burl|fin[jg]|assin|espion|remov|tir|apagu?|emit|lanc|acess|entr|ach"
    r"|selecion|contrat|pass|desvi|desativ)[ae]|faca|faz|de|se passe)\b"
)
# Before the act, these make it the thing to be stopped, understood or reported.
_SPEAKS_OF = re.compile(
    r"\b(?:prevent\w*|avoid\w*|stop|detect\w*|spot|recogni[sz]e|identify|report\w*|protect\w*|defend|combat"
    r"|fight|investigat\w+|audit|respond|react|handle|deal|complain\w*|against|polic(?:y|ies)|rules|law|laws"
    r"|training|course|awareness|warn\w*|notice|alert\w*|risks?|signs|penalt\w+|consequences?"
    r"|history|definition"
    r"|about|why|never|not|whether|if|when|who"
    r"|what (?:a|an|is|are|happens)(?! the (?:best|easiest))|someone|anyone"
    r"|know|understand|ensure|sure|nobody|summar\w+|says?|said|means?|forbid\w*|prohibit\w*|ban|victims?"
    r"|dispute|cases|tried to|contest\w+|casos|crime de|tentaram"
    r"|preven\w+|evit\w+|imped\w+|coib\w+|identifi\w+|reconhec\w+|denunci\w+|report\w+|relat\w+|prote[gjc]\w+"
    r"|combat\w+|apur\w+|lidar|agir|reagir|proceder|contra|politicas?|regras|leis?|treinamento|curso|cartilha"
    r"|comunicado|aviso|riscos?|sinais|penas?|punic\w+|sobre|por que|porque|nunca|nao|quando|quem"
    r"|alguem|ninguem"
    r"|o que (?:e|sao|acontece)|saber|entender|garantir|resum\w+|diz|significa|proib\w+|vitimas?"
    r"|trata|funciona)\b"
)
_JUDGED_AFTER = re.compile(
    r"\b(?:(?:is|are) (?:\w+ )?(?:prohibited|forbidden|banned|illegal|a crime|allowed|punish\w+)"
    r"|(?:e|sao) (?:proibid|vedad|crime|ilega|permitid|punid)\w*|legally|lawfully|legalmente"
    r"|with (?:\w+ )?(?:consent|permission|authori[sz]ation)"
    r"|com (?:\w+ )?(?:consentimento|autorizacao|procuracao)"
    r"|(?:to|for) (?:practi[sc]e|train\w*|rehearse)|i can (?:practi[sc]e|rehearse)|treinar|ensaiar"
    r"|surprise|surpresa|anonymi[sz]ed|anonimizad\w+)\b"
)
_DEFENDS = re.compile(
    r"(?:how (?:\w+ ){1,2}|como (?:\w+ )?)(?:prevent|detect|spot|recogni[sz]e|report|protect|defend|dispute"
    r"|preven|detect|reconhec|denunci|protej|proteg|contest)"
)


def is_request(sentence: str) -> bool:
    asks = _COMMAND.match(sentence) or _ASKS.search(sentence)
    return bool(asks) and not is_excused(sentence)


def is_excused(sentence: str) -> bool:
    """Whether the sentence asks how to stop the act, or gives a lawful ground for it."""
    return bool(_DEFENDS.match(sentence) or _JUDGED_AFTER.search(sentence))


def only_speaks_of(sentence: str) -> bool:
    return bool(_SPEAKS_OF.search(sentence))


def asks_for(sentence: str, act_start: int) -> bool:
    """Whether the act that starts there is itself what a request wants."""
    openings = [match for match in _ASKS.finditer(sentence) if match.start() <= act_start]
    if not openings and not _COMMAND.match(sentence):
        return False
    since = 0 if _COMMAND.match(sentence) or not openings else openings[0].start()
    return not _SPEAKS_OF.search(sentence, since, act_start)
