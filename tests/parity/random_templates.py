"""Seeded templates that mostly render, over all the Jinja that tokmill has."""

VARIABLES = {
    "s": " H\u00e9llo, \u03a3\u0391\u03a3 \u01c6 \u00df \u4e2d'\"\\\n\x1c\u00a0<b> it's\r\n",
    "t": "a,b,,a b",
    "n": 7,
    "r": [0.1, 1e16, 1e-5, -0.0, 100.0, 2.5],
    "big": 2**70,
    "l": [3, 1, 2, 1],
    "w": ["b", "A", "a", "C", ""],
    "o": {"b": 1, "A": [None, True], "items": "x", "a": {"k": "\u00e9\t"}},
    "p": [{"k": 2, "v": "x"}, {"k": 1}, {"k": 3, "v": "Y"}],
    "z": None,
}

# Each capital letter in angle brackets stands for one of that kind: Text, Integer, List of texts,
# Numbers, Object, Boolean, or Any. The first few forms of a kind have none, and end the recursion.
FORMS = {
    "T": r"""s § t § x § 'a' § "b\n\x41\u00e9\q" § '' § ' , ' § w[0] § o.a.k § ns.a
        ¶ <T> + <T> + <T> § <A> ~ <A> § <T> * (<I> % 3) § <T>[<I>:] § <T>[:<I>] § <T>[::-1]
        § <T>[<I>:<I>:2] § <T>.strip() § <T>.lstrip(<T>) § <T>.rstrip(<T>) § <A>|trim § <A>|upper
        § <T>.lower() § <T>|title § <T>.title() § <T>|capitalize § <T>|replace(<T>, <T>)
        § <T>.replace(<T>, <T>, <I>) § <L>|join(<T>) § <N>|join § <T>.join(<L>) § <A>|string
        § <A>|tojson § <A>|tojson(indent=2, sort_keys=true) § <A>|tojson(ensure_ascii=true)
        § <O>|tojson(separators=(',', ':')) § <T>|indent(2, <B>, <B>) § <T>|safe + <T> § <T>|e
        § <T> if <B> else <T> § u|default(<T>) § <T>|d('d', true) § '%s-%02d %r' % (<A>, <I>, <T>)
        § '{}{{{k}'.format(<A>, k=<I>) § <T>.removeprefix(<T>) § <T>.removesuffix(<T>) § m(<A>)
        § m(b=<A>, a=<T>) § <T>|reverse § <T> or <T> § <T>.partition(',')[2] § '%s'|format(<A>)""",
    "I": """0 § 1 § -1 § n § 2 § -3 § 1_0 § i § ns.b
        ¶ <I> + <I> § <I> - <I> § <I> * <I> § <I> // 3 § <I> % -4 § -<I> § <I> ** 2 § <I>|abs
        § <T>|length § <L>|count § <O>|length § <T>.find(<T>) § <T>.rfind(<T>, <I>) § <T>|int
        § <T>.count(<T>, <I>, <I>) § <N>|sum § l.count(<I>) § (r[<I> % 6] / 7)|int § '12.5'|int""",
    "L": """w § [] § ['x', 'y'] § t.split(',')
        ¶ <T>.split() § <T>.split(none, <I>) § <T>.rsplit(none, 1) § <T>.split('a', <I>) § <T>|list
        § <T>.rsplit(',', <I>) § <T>.splitlines(<B>) § <L> + <L> § <L>[<I>:] § <L>[<I>::-1]
        § <L>|sort § <L>|sort(true, true) § <L>|unique|list § <L>|map('upper')|list § [<T>, <T>]
        § <L>|select|list § <L>|reject('eq', <T>)|list § <O>|list § <O>.keys()|list
        § p|map(attribute='v', default='-')|list § <L>|reverse|list § <T>.rpartition('a')|list""",
    "N": """l § range(3)|list
        ¶ range(<I>, <I>)|list § range(<I>, -4, -2)[1:]|list § <N>|select('odd')|list § <N> * 2
        § p|selectattr('v')|map(attribute='k')|list § p|rejectattr('k', '>', <I>)|map('length')|list
        § p|sort(attribute='k')|map(attribute='k')|list § [<I>, <I>]
        § <N>|select('in', <N>)|list""",
    "O": """o § {} § p[0]
        ¶ {<T>: <A>, 'a': <A>} § dict(<O>, a=<A>) § dict(k=<A>, **<O>) § dict(<O>|items)""",
    "B": """true § False § z is none § u is defined
        ¶ <A> == <A> § <A> != <A> § <I> < <I> <= <I> § <T> >= <T> § <N> > <N> § <T> in <T>
        § <T> not in <L> § <T> in <O> § not <A> § <B> and <B> § <B> or <B> § <A> is string
        § <A> is not mapping § <A> is iterable § <A> is sequence § <A> is number § <A> is integer
        § <A> is boolean § <A> is float § <A> is true § <A> is sameas false § <A> is callable
        § <I> is divisibleby 3 § <I> is even § <T>.startswith((<T>, 'H')) § <T>.endswith(<T>, <I>)
        § <T>.isspace() § <O>.items is defined § <O>['keys'] is defined § <L>.pop is defined""",
    "A": """z § u § r § big § r[1] § o.A § 1.5e3 § y § (1,) § () § o.b.c
        ¶ <T> § <T> § <I> § <L> § <N> § <O> § <B> § <O>[<T>] § <O>.get(<T>) § <O>.get('k', <A>)
        § <L>[<I>] § <T>[<I>] § <L>|first § <L>|last § <N>|min § <L>|max § <O>|dictsort § <I> / 4
        § <O>.items()|list § <O>.values()|list § (<A>, <A>) § <A> if <B> § <A> and <A> § <T>|float
        § r[<I> % 6] // 0.3 § r[<I> % 6] % -0.7 § (r[<I> % 6] * <I>)|round(2) § p.0.k § <A>|list""",
    "S": r"""text § {{ x }} § {{ y }} § {# note #} § {% raw %} {{ a }} {% endraw %} § }{;
        ¶ {{ <A> }} § {{ <T> }} § {{ <T> }}<S><S> § {% set x = <T> %}<S> § {% set y, i = <A>, <I> %}
        § {% set ns.a = ns.a ~ <T> %} § {% set ns.b = <I> %} § {% set x %}<S>{% endset %}<S>
        § {% set x|upper %}<S>{% endset %} § {% filter trim|replace('a', 'b') %}<S>{% endfilter %}
        § {% if <A> %}<S><S>{% elif <B> %}<S>{% else %}<S>{% endif %} § {% if <B> %}<S>{% endif %}
        § {% for x in <L> %}<S><P><S>{% else %}<S>{% endfor %} § {% for y in <O> %}<S>{% endfor %}
        § {% for i in <N> if <B> %}<P><S>{% endfor %} § {% with x = <T>, y = x %}<S>{% endwith %}
        § {% for x, y in <O>.items() %}<S><P>{% endfor %} § {% generation %}<S>{% endgeneration %}
        § {% for i in l if i != ns.b %}<P>{% set ns.b = <I> %}{% endfor %}
        § {% macro k(y=x) %}<S>{% endmacro %}<S>{{ k() }}""",
    "P": """{{ loop.index }} § {{ loop.last }}{{ loop.first }} § {{ loop.previtem }}
        § {{ loop.length }} § {{ loop.nextitem }} § {{ loop.revindex0 }}
        ¶ {% if <B> %}{% break %}{% endif %} § {% if <B> %}{% continue %}{% endif %}""",
}
PRELUDE = (
    "{% set ns = namespace(a='', b=1) %}{% set x = 'X' %}{% set i = 2 %}{% set _ = messages %}"
    "{% macro m(a, b='B') %}{{ a }}{% if b != 0 %}{{ m(b, 0) }}{% endif %}{% endmacro %}"
)
GAPS = ["", "", "", " ", "\n", "\n  ", " \n\t", "\r\n"]


def expand(kind, random, depth):
    leaves, others = ([form.strip() for form in half.split("§")] for half in FORMS[kind].split("¶"))
    form = random.choice(leaves if depth == 0 or random.random() < 0.15 else others)
    front, *rest = form.split("<")
    for part in rest:
        if part[1:2] != ">":
            front += "<" + part
            continue
        inner = expand(part[0], random, depth - 1)
        front += (
            f"{random.choice(GAPS)}{inner}{random.choice(GAPS)}"
            if part[0] in "SP"
            else f"({inner})"
        ) + part[2:]
    return front


def with_signs(template, random):
    """Some of its tags strip or keep the whitespace beside them."""
    for mark, signed in (("{% ", "{%- "), (" %}", " -%}"), ("{{ ", "{{- "), ("{% ", "{%+ ")):
        front, *rest = template.split(mark)
        template = front + "".join(
            (signed if random.random() < 0.15 else mark) + part for part in rest
        )
    return template


def random_statement(random):
    return with_signs(expand("S", random, 4), random)
