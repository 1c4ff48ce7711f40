"""The states of Brazil and of the United States: their postal codes, by folded name."""

_LISTED = """AC acre, AL alagoas, AP amapa, AM amazonas, BA bahia, CE ceara, DF distrito federal,
ES espirito santo, GO goias, MA maranhao, MT mato grosso, MS mato grosso do sul, MG minas gerais, PA para,
PB paraiba, PR parana, PE pernambuco, PI piaui, RJ rio de janeiro, RN rio grande do norte,
RS rio grande do sul, RO rondonia, RR roraima, SC santa catarina, SP sao paulo, SE sergipe, TO tocantins,
AL alabama, AK alaska, AZ arizona, AR arkansas, CA california, CO colorado, CT connecticut, DE delaware,
FL florida, GA georgia, HI hawaii, ID idaho, IL illinois, IN indiana, IA iowa, KS kansas, KY kentucky,
LA louisiana, ME maine, MD maryland, MA massachusetts, MI michigan, MN minnesota, MS mississippi, MO missouri,
MT montana, NE nebraska, NV nevada, NH new hampshire, NJ new jersey, NM new mexico, NY new york,
NC north carolina, ND north dakota, OH ohio, OK oklahoma, OR oregon, PA pennsylvania, RI rhode island,
SC south carolina, SD south dakota, TN tennessee, TX texas, UT utah, VT vermont, VA virginia, WA washington,
WV west virginia, WI wisconsin, WY wyoming"""

STATES = {each.strip()[3:]: each.strip()[:2] for each in _LISTED.split(",")}
