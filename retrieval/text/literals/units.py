"""Units and currencies by their folded spellings, separated by commas."""

from retrieval.text.literals.values import Kind, Unit

MINUTE, HOUR, DAY = 60, 3600, 86_400
WEEK, MONTH, YEAR = 7 * DAY, 30 * DAY, 360 * DAY
DEGREES = Unit(Kind.MEASURE, "°C", system="unsaid")


def _table(kind: Kind, base: str, factors: dict[str, float], system: str = "") -> dict[str, Unit]:
    return {
        name: Unit(kind, base, factor, system=system)
        for names, factor in factors.items()
        for name in names.split(",")
    }


def _measure(
    base: str, metric: dict[str, float], imperial: dict[str, float] | None = None
) -> dict[str, Unit]:
    return _table(Kind.MEASURE, base, metric) | _table(Kind.MEASURE, base, imperial or {}, "imperial")


def _degrees(names: str, unit: Unit) -> dict[str, Unit]:
    signs = ["°", "° ", "degrees ", "degree ", "graus ", ""]
    return {sign + name: unit for name in names.split(",") for sign in signs}


CURRENCY_SIGNS = {
    **_table(Kind.MONEY, "BRL", {"r$,brl": 1}),
    **_table(Kind.MONEY, "USD", {"$,us$,u$,usd": 1}),
    **_table(Kind.MONEY, "EUR", {"€,eur": 1}),
    **_table(Kind.MONEY, "GBP", {"£,gbp": 1}),
    **_table(Kind.MONEY, "JPY", {"¥,jpy": 1}),
    **_table(Kind.MONEY, "CAD", {"c$,ca$,cad": 1}),
    **_table(Kind.MONEY, "AUD", {"a$,au$,aud": 1}),
}
_DURATIONS = _table(
    Kind.DURATION,
    "second",
    {
        "ms,millisecond,milliseconds,milissegundos": 0.001,
        "second,seconds,sec,secs,segundo,segundos,seg": 1,
        "minute,minutes,min,mins,minuto,minutos": MINUTE,
        "hour,hours,hr,hrs,h,hs,hora,horas": HOUR,
        "day,days,dia,dias": DAY,
        "week,weeks,semana,semanas": WEEK,
        "fortnight": 2 * WEEK,
        "quinzena,quinzenas": 15 * DAY,
        "month,months,mo,mes,meses": MONTH,
        "bimestre,bimestres": 2 * MONTH,
        "trimestre,trimestres": 3 * MONTH,
        "semestre,semestres": 6 * MONTH,
        "year,years,yr,yrs,ano,anos": YEAR,
        "decade,decades,decada,decadas": 10 * YEAR,
        "century,centuries,seculo,seculos": 100 * YEAR,
    },
)
UNITS = {
    **{sign: unit for sign, unit in CURRENCY_SIGNS.items() if "$" not in sign},
    **_table(Kind.MONEY, "BRL", {"real,reais": 1}),
    **_table(Kind.MONEY, "USD", {"dollar,dollars,us dollars,dolar,dolares": 1}),
    **_table(Kind.MONEY, "EUR", {"euro,euros": 1}),
    **_table(Kind.MONEY, "GBP", {"pounds sterling,libras esterlinas": 1}),
    **_table(Kind.MONEY, "any currency", {"cent,cents,centavo,centavos,¢": 0.01}),
    **_table(Kind.PERCENT, "%", {"%,percent,percentage,per cent,por cento,porcento": 1}),
    **_table(Kind.PERCENT, "pp", {"p.p.,percentage point,percentage points": 1}),
    **_table(Kind.PERCENT, "pp", {"ponto percentual,pontos percentuais": 1, "basis points,bps": 0.01}),
    **_DURATIONS,
    **_measure(
        "kg",
        {
            "mg,milligram,milligrams,miligrama,miligramas": 1e-6,
            "g,gram,grams,grama,gramas": 1e-3,
            "kg,kgs,kilo,kilos,kilogram,kilograms,quilo,quilos,quilograma,quilogramas": 1,
            "t,ton,tons,tonne,tonnes,metric tons,tonelada,toneladas": 1000,
        },
        {"lb,lbs,pound,pounds,libra,libras": 0.45359237, "oz,ounce,ounces,oncas": 0.028349523},
    ),
    **_measure(
        "m",
        {
            "mm,millimeter,millimeters,millimetres,milimetro,milimetros": 1e-3,
            "cm,centimeter,centimeters,centimetres,centimetro,centimetros": 0.01,
            "m,meter,meters,metre,metres,metro,metros": 1,
            "km,kilometer,kilometers,kilometre,kilometres,quilometro,quilometros": 1000,
        },
        {
            "inch,inches,polegada,polegadas": 0.0254,
            "ft,foot,feet,pes": 0.3048,
            "yards": 0.9144,
            "mile,miles,milha,milhas": 1609.344,
        },
    ),
    **_measure(
        "m2",
        {
            "m2,sq m,square meter,square meters,square metres,metro quadrado,metros quadrados": 1,
            "ha,hectare,hectares": 1e4,
            "km2,square kilometers,square kilometres,quilometros quadrados": 1e6,
        },
        {
            "ft2,sq ft,sq. ft,sqft,square foot,square feet,square-foot,pes quadrados": 0.09290304,
            "acre,acres": 4046.86,
        },
    ),
    **_measure(
        "l",
        {
            "ml,milliliters,millilitres,mililitros": 1e-3,
            "l,liter,liters,litre,litres,litro,litros": 1,
            "m3,cubic meter,cubic meters,cubic metres,metro cubico,metros cubicos": 1000,
        },
        {"gal,gallon,gallons,galao,galoes": 3.785412, "cubic feet": 28.316847},
    ),
    **_measure(
        "km/h",
        {"km/h,kph,km por hora,quilometros por hora,kilometers per hour,kilometres per hour": 1},
        {"mph,miles per hour,miles an hour,milhas por hora": 1.609344},
    ),
    **_measure("byte", {"kb,kilobytes": 1e3, "mb,megabytes": 1e6, "gb,gigabytes": 1e9, "tb,terabytes": 1e12}),
    **_measure("bit/s", {"kbps": 1e3, "mbps": 1e6, "gbps": 1e9}),
    **_measure("W", {"w,watt,watts": 1, "kw,kilowatts,quilowatts": 1e3, "mw,megawatts": 1e6, "gw": 1e9}),
    **_measure("Wh", {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9}),
    **_measure("V", {"v,volt,volts": 1, "kv": 1e3}),
    **_measure("Hz", {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}),
    **_degrees("c,celsius,centigrados", Unit(Kind.MEASURE, "°C")),
    **_degrees("f,fahrenheit", Unit(Kind.MEASURE, "°C", 5 / 9, -32, "imperial")),
    **dict.fromkeys(["°", "degree", "degrees", "grau", "graus"], DEGREES),
}
PERIODS = {name: unit.factor for name, unit in _DURATIONS.items()} | {"quarter": 3 * MONTH, "annum": YEAR}
FREQUENCIES = {
    name: float(period)
    for names, period in {
        "hourly": HOUR,
        "daily,diario,diaria,diarios,diarias,diariamente": DAY,
        "weekly,semanal,semanais,semanalmente": WEEK,
        "quinzenal,quinzenais,quinzenalmente": 15 * DAY,
        "monthly,mensal,mensais,mensalmente,mensalidade": MONTH,
        "bimestral,bimestrais,bimestralmente": 2 * MONTH,
        "quarterly,trimestral,trimestrais,trimestralmente": 3 * MONTH,
        "semiannual,semiannually,twice a year,semestral,semestrais,semestralmente": 6 * MONTH,
        "annual,annually,yearly,anual,anuais,anualmente,anuidade": YEAR,
    }.items()
    for name in names.split(",")
}
