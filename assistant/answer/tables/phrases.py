"""The words of a computed answer, in the question's language."""

_PHRASES = {
    "list": ("Rows", "Linhas"),
    "first": ("First {n} rows", "Primeiras {n} linhas"),
    "last": ("Last {n} rows", "Últimas {n} linhas"),
    "values": ("Different values of {column}", "Valores diferentes de {column}"),
    "count": ("Number of rows", "Número de linhas"),
    "count_values": ("Number of different values of {column}", "Número de valores diferentes de {column}"),
    "sum": ("Sum of {column}", "Soma de {column}"),
    "average": ("Average of {column}", "Média de {column}"),
    "least": ("Lowest {column}", "Menor valor de {column}"),
    "greatest": ("Highest {column}", "Maior valor de {column}"),
    "least_date": ("Earliest {column}", "Data mais antiga de {column}"),
    "greatest_date": ("Latest {column}", "Data mais recente de {column}"),
    "ranked": ("{what} (top {n})", "{what} ({n} primeiros)"),
    "by": ("{what} for each {column}", "{what} por {column}"),
    "by_year": ("{what} for each year of {column}", "{what} por ano de {column}"),
    "by_month": ("{what} for each month of {column}", "{what} por mês de {column}"),
    "highest_groups": ("{what}, the {n} highest", "{what}, os {n} maiores"),
    "lowest_groups": ("{what}, the {n} lowest", "{what}, os {n} menores"),
    "highest_group": ("{what}, the highest", "{what}, o maior"),
    "lowest_group": ("{what}, the lowest", "{what}, o menor"),
    "where": ("{what} where {conditions}", "{what} em que {conditions}"),
    "and": (" and ", " e "),
    "or": (" or ", " ou "),
    "is": ("is", "é"),
    "is_not": ("is not", "não é"),
    "equal": ("{column} {be} {value}", "{column} {be} {value}"),
    "contains": ("{column} contains {value}", "{column} contém {value}"),
    "lacks": ("{column} does not contain {value}", "{column} não contém {value}"),
    "over": ("{column} {be} over {value}", "{column} {be} maior que {value}"),
    "under": ("{column} {be} under {value}", "{column} {be} menor que {value}"),
    "at_least": ("{column} {be} at least {value}", "{column} {be} pelo menos {value}"),
    "at_most": ("{column} {be} at most {value}", "{column} {be} no máximo {value}"),
    "over_date": ("{column} {be} after {value}", "{column} {be} depois de {value}"),
    "under_date": ("{column} {be} before {value}", "{column} {be} antes de {value}"),
    "at_least_date": ("{column} {be} {value} or later", "{column} {be} {value} ou depois"),
    "at_most_date": ("{column} {be} {value} or earlier", "{column} {be} {value} ou antes"),
    "between": ("{column} {be} between {value}", "{column} {be} entre {value}"),
    "empty": ("{column} {be} empty", "{column} {be} vazio"),
    "one_row": ("1 row", "1 linha"),
    "rows": ("{n} rows", "{n} linhas"),
    "rows_heading": ("Rows", "Linhas"),
    "blank": ("(empty)", "(vazio)"),
    "in_1000": ("in thousands", "em milhares"),
    "in_1000000": ("in millions", "em milhões"),
    "in_1000000000": ("in billions", "em bilhões"),
    "some_shown": (
        "{shown} of {count} are shown here. Open the source for all of them.",
        "Aparecem aqui {shown} de {count}. Abra a fonte para ver o restante.",
    ),
    "unread": (
        "Left out, since {column} could not be read as a number: {rows} ({cells}).",
        "De fora, pois {column} não pôde ser lido como número: {rows} ({cells}).",
    ),
    "unread_date": (
        "Left out, since {column} could not be read as a date: {rows} ({cells}).",
        "De fora, pois {column} não pôde ser lido como data: {rows} ({cells}).",
    ),
    "at_row": ("“{cell}” in row {row}", "“{cell}” na linha {row}"),
    "no_value": ("Left out, since {column} is empty: {rows}.", "De fora, pois {column} está vazio: {rows}."),
    "left_out": (
        "Not counted, since they are withheld or were set aside by staff: {rows} of the table.",
        "Sem contar o que está retido ou foi afastado pela equipe: {rows} da tabela.",
    ),
    "warning": ("About this file: {warning}", "Sobre este arquivo: {warning}"),
    "guessed": (
        "The table does not say how “{cell}” in {column} reads. It was taken as {value}.",
        "A tabela não diz como se lê “{cell}” em {column}. Foi entendido como {value}.",
    ),
    "also": (
        "{column} also has {values}, which did not count.",
        "{column} também tem {values}, que não entrou na conta.",
    ),
    "stated_total": (
        "The table's own total of {column} is {value}, which differs from the sum of its rows.",
        "O total de {column} na própria tabela é {value}, diferente da soma das linhas.",
    ),
    "corrected": (
        "This uses a correction that a person made to the table.",
        "Isto usa uma correção que uma pessoa fez na tabela.",
    ),
    "no_row": (
        "I found no row of “{table}” where {conditions}.",
        "Não encontrei em “{table}” nenhuma linha em que {conditions}.",
    ),
    "no_figures": (
        "“{table}” has no value of {column} that I can read for this.",
        "“{table}” não tem para isso nenhum valor de {column} que eu consiga ler.",
    ),
    "unknown": (
        "I can't work that out from “{table}”: I found no column or value for {words}. "
        "Its columns are: {columns}.",
        "Não consigo calcular isso com “{table}”: não achei coluna nem valor para {words}. "
        "As colunas são: {columns}.",
    ),
    "doubt": (
        "I'm not sure what to compute from “{table}”. Please ask again with its columns: {columns}.",
        "Não sei ao certo o que calcular em “{table}”. Pergunte de novo usando as colunas: {columns}.",
    ),
    "some_masked": (
        "Some are masked for you, and were not searched.",
        "Algumas estão ocultas para você e não foram consultadas.",
    ),
    "which_column": (
        "Which column of “{table}” do you mean: {columns}?",
        "Qual coluna de “{table}” você quer: {columns}?",
    ),
    "which_year": (
        "“{table}” covers several years. Which do you mean?",
        "“{table}” abrange vários anos. Qual você quer?",
    ),
    "which_table": (
        "Several tables could answer that. Which do you mean: {tables}?",
        "Várias tabelas podem responder a isso. Qual você quer: {tables}?",
    ),
    "masked": (
        "I can't filter, count or add by {columns} in “{table}”: it is masked for you.",
        "Não posso filtrar, contar nem somar por {columns} em “{table}”: está oculto para você.",
    ),
}


def phrase(name: str, language: str, **values: object) -> str:
    return _PHRASES[name][language == "pt"].format(**values)
