"""Cells that are not plain numbers are read as the value that was meant, and names as names."""

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from lowdim.engine.reading.load import load_text


def read(columns, separator="\t", **options):
    """A table of these columns, after one of names."""
    count = len(next(iter(columns.values())))
    rows = zip([f"s{i}" for i in range(count)], *columns.values(), strict=True)
    lines = [separator.join(map(str, row)) for row in [["name", *columns], *rows]]
    return load_text("\n".join(lines), **options)


def reals(count, width=2):
    values = np.random.default_rng(0).normal(5, 1, (width, count)).round(2)
    return {f"real{j}": column for j, column in enumerate(values)}


def beside_reals(cells, **options):
    cells = cells.split("|")
    return read({"it": cells, **reals(len(cells))}, **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("<0.33|0.9|< 0.5|1.2", [0.165, 0.9, 0.25, 1.2]),
        ("≤0.2|<=0.2|<0.2|3", [0.1, 0.1, 0.1, 3]),
        ("<0.2|<0.2|<0.4|<0.2", [0.1, 0.1, 0.2, 0.1]),
        ("<0.2 mg/L|3|LT 0.4|5|4", [0.1, 3, 0.2, 5, 4]),
        ("*Non-detect|0.4|trace|1.2|3", [0.2, 0.4, 0.2, 1.2, 3]),
        ("4.5 g/100g|2 g/100g|7.1 g/100g|3 g/100g", [4.5, 2, 7.1, 3]),
        ("<1e-3|0.5|0.1|0.2", [0.0005, 0.5, 0.1, 0.2]),
        (">2400|130|<1|>2,419.6", [2400, 130, 0.5, 2419.6]),
        ("<LOD|0.4|BDL|1.2|b.d.l.", [0.2, 0.4, 0.2, 1.2, 0.2]),
        ("ND|0.4|<0.1|1.2|n.d.", [0.05, 0.4, 0.05, 1.2, 0.05]),
        ("ND|0.4|2.5|1.2|ND|ND", [0.2, 0.4, 2.5, 1.2, 0.2, 0.2]),
        ("n.d.|7.4|7.1|6.9|n.d.|7.7", [nan, 7.4, 7.1, 6.9, nan, 7.7]),
        ("ND|-0.4|2.5|1.2|ND", [nan, -0.4, 2.5, 1.2, nan]),
        ("0.5 U|0.7 J|1.4|2.5|0.5U", [0.25, 0.7, 1.4, 2.5, 0.25]),
        ("503170618 b|:|: c|12 ep|40|7 d", [503170618, nan, nan, 12, 40, 7]),
        ("12.3 E|11.5|10.1|9.9", [12.3, 11.5, 10.1, 9.9]),
        ("12.3a|11.5ab|10.1|9.9b", [12.3, 11.5, 10.1, 9.9]),
        ("4.2 kg|3.9 kg|5 kg|4.4kg", [4.2, 3.9, 5, 4.4]),
        ("4.2 kg|900 g|5 kg|4.4 Kg", [4.2, 0.9, 5, 4.4]),
        ("2 mg/L|500 µg/L|<1 mg/L|3 mg/l", [2, 0.5, 0.5, 3]),
        ("90 min|2 hours|45 min|30 min", [90, 120, 45, 30]),
        ("3 stars|1 star|3 stars|2 stars|1 star|2 stars", [3, 1, 3, 2, 1, 2]),
        ("21.5°C|19 °C|-3 °C|4°C", [21.5, 19, -3, 4]),
        ("54 m2|61 m2|120 m2|33 m2", [54, 61, 120, 33]),
        ("EUR 4.20|EUR 3.50|EUR 1,200.50|EUR 12", [4.2, 3.5, 1200.5, 12]),
        ("USD 4|USD 9|USD 7|EUR 5|USD 30|USD 12", [4, 9, 7, nan, 30, 12]),
        ("R$ 4.20|R$ 3.50|R$7|R$ 12", [4.2, 3.5, 7, 12]),
        ("₹420|₹1,200.50|35 ₹|₹77", [420, 1200.5, 35, 77]),
        ("1.2k|950|3M|12", [1200, 950, 3e6, 12]),
        ("10+ years|< 1 year|1 year|3 years", [10, 0.5, 1, 3]),
        ("ND (0.5)|<0.5*|ND<0.2|3", [0.25, 0.25, 0.1, 3]),
        ("0|1|2|3+|1", [0, 1, 2, 3, 1]),
        ("4.2|3.9|500 g|4.4|5.1", [4.2, 3.9, nan, 4.4, 5.1]),
        ("4 kg|3 kg|5 cm|6 kg|7 kg|8 kg", [4, 3, nan, 6, 7, 8]),
        ("1.5|-999|2.5|3.5|0.5", [1.5, nan, 2.5, 3.5, 0.5]),
        ("-1.5|-9999|2.5|-3.5|0.5", [-1.5, nan, 2.5, -3.5, 0.5]),
        ("34|999|61|88|19|45|52|77|23", [34, nan, 61, 88, 19, 45, 52, 77, 23]),
        ("-87|-99|-75|-93|-80", [-87, -99, -75, -93, -80]),
        ("199|999|249|149|999|299|999", [199, 999, 249, 149, 999, 299, 999]),
        ("340|999|610|88|19|450", [340, 999, 610, 88, 19, 450]),
        ("0|0|99|1|0|4|0|2|0|7", [0, 0, 99, 1, 0, 4, 0, 2, 0, 7]),
    ],
)
def test_what_a_column_means(cells, expected):
    data = beside_reals(cells)
    assert data.columns[0] == "it"
    assert_allclose(data.values[:, 0], expected)


@pytest.mark.parametrize(
    "cells",
    [
        "1A|2A|3A|4A",
        "1a|1b|2a|2b",
        "EUR1|EUR7|EUR3|EUR4",
        "12 High St|4 High St|9 High St|31 High St",
        "12 Main|4 Main|9 Main|31 Main",
        "1st|2nd|3rd|4th",
        "1 and 2|3 and 1|2 and 3|4 and 1",
        "4th|5th|6th|7th",
        "5 mg|10 mg|5 mg|10 mg",
        "control|5 mg|control|10 mg",
        "2020-01-02|2020-01-03|2020-02-01|2021-01-01",
        "3 Jan|4 Jan|5 Jan|9 Jan",
        "9 am|10 am|11 am|8 am",
        "12:30|13:45|09:10|10:00",
        "<18|18-65|>65|<18",
        "<=50K|>50K|<=50K|>50K",
        "<30|>30|<30|>30",
        "12.5 E|3.5 W|8.1 E|9.9 E",
        "4 kg|3 cm|5 kg|6 cm",
        "low|high|medium|low",
        "yes|no|no|yes",
        "x||x|",
    ],
)
def test_names_and_groups_stay_text(cells):
    assert beside_reals(cells, separator=",").labels["it"] == cells.split("|")


def test_decimal_commas_in_limits_and_units():
    columns = {"a": ["< 0,33", "1,5", "2,25"], "b": ["1.200 g", "950,5 g", "2 kg"]}
    assert_allclose(read(columns, ";").values, [[0.165, 1200], [1.5, 950.5], [2.25, 2000]])


@pytest.mark.parametrize(("prefix", "share"), [("EUR ", 1), ("<", 0.5)])
@pytest.mark.parametrize("separator", [";", "\t"])
def test_decimal_commas_with_no_plain_number_separate_nothing(prefix, share, separator):
    columns = reals(9)
    written = {t: [f"{prefix}{v}".replace(".", ",") for v in its] for t, its in columns.items()}
    assert_allclose(read(written, separator).values.T, share * np.array(list(columns.values())))


def test_a_code_is_empty_in_a_label_that_is_a_quantity():
    counts = np.random.default_rng(0).poisson(0.7, (12, 20))
    species = {f"sp{j}": column for j, column in enumerate(counts)}
    depths = np.linspace(1.5, 40, 20).round(1)
    columns = {"depth": np.where(np.arange(20) == 3, -999, depths), "group": [1, 2, 3, 999] * 5}
    data = read(columns | species)
    assert_array_equal(data.labels["depth"], np.where(np.arange(20) == 3, nan, depths))
    assert data.labels["group"][3] == "999" and '"-999" in "s3"' in " ".join(data.notes)
    assert read(columns | species, roles={"depth": "label"}).labels["depth"][3] == -999


@pytest.mark.parametrize("first", ["<0.5", "BDL", "12 e", ": c"])
def test_a_first_row_without_plain_numbers_is_data(first):
    data = read({title: [first, 1.5, 2.5, 3.5, 2] for title in ("As", "Pb", "Cd")})
    assert (len(data), data.columns) == (5, ["As", "Pb", "Cd"])


def test_nd_far_down_a_file_is_still_under_the_limit():
    column = [*np.linspace(1, 9, 30_000).round(3), "ND", "<0.5"]
    assert_array_equal(read({"it": column, **reals(len(column))}).values[-2:, 0], 0.25)


def test_notes_name_the_row_and_the_cell():
    notes = " ".join(read({"As": [1.5, "<0.33", 2, 3], "Pb": [1, 2.5, -999, 3]}).notes)
    assert '"<0.33" is 0.165 in "s1", row 2 (line 3), column "As"' in notes
    assert '"-999" in "s2", row 3 (line 4), column "Pb"' in notes


def test_roles_decide_between_groups_and_numbers():
    doses = "10 mg|5 mg|5 mg|10 mg"
    assert beside_reals(doses).orders == {"it": ["5 mg", "10 mg"]}
    assert beside_reals(doses, roles={"it": "measurement"}).values[0, 0] == 10
    assert beside_reals("<1|2|3|4", roles={"it": "name"}).names[0] == "<1"
    levels = "high|low|medium|low"
    assert beside_reals(levels).orders == {"it": ["low", "medium", "high"]}
    assert beside_reals(levels, roles={"it": "label"}).orders == {"it": ["low", "medium", "high"]}
    assert list(beside_reals(levels, roles={"it": "measurement"}).values[:, 0]) == [3, 1, 2, 1]


SCALES = [
    "Strongly disagree|Disagree|Neutral|Agree|Strongly agree",
    "STRONGLY DISAGREE|DISAGREE|AGREE|STRONGLY AGREE",
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree"
    "|Strongly agree",
    "Disagree strongly|Disagree a little|Neutral; no opinion|Agree a little|Agree strongly",
    "Definitely disagree|Mostly disagree|Slightly disagree|Slightly agree|Mostly agree"
    "|Definitely agree",
    "strongly_disagree|disagree|undecided|agree|strongly_agree",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Almost never|Sometimes|Fairly often|Very often",
    "Never|Very rarely|Rarely|Occasionally|Frequently|Very frequently|Always",
    "Never|Sometimes|About half the time|Most of the time|Always",
    "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Never|Less than once a month|Monthly|Once a week|2-3 times a week|Daily|Several times a day",
    "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
    "Not at all satisfied|Not very satisfied|Somewhat satisfied|Very satisfied",
    "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely"
    "|Extremely likely",
    "Not at all important|Slightly important|Moderately important|Very important"
    "|Extremely important",
    "Unimportant|Slightly important|Moderately important|Important|Very important",
    "Very inaccurate|Moderately inaccurate|Neither|Moderately accurate|Very accurate",
    "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
    "None at all|A little|A moderate amount|A lot|A great deal",
    "Not at all|A little bit|Somewhat|Quite a bit|Very much",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Poor|Fair|Good|Very good|Excellent",
    "Terrible|Poor|Average|Good|Excellent",
    "Very difficult|Difficult|Neutral|Easy|Very easy",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Very low|Low|Medium|High|Very high",
    "Never true|Rarely true|Sometimes true|Often true|Always true",
    "No risk|Slight risk|Moderate risk|High risk",
    "Not a priority|Low priority|Medium priority|High priority",
    "Not at all|To a small extent|To some extent|To a moderate extent|To a great extent",
    "No, not rude at all|Yes, somewhat rude|Yes, very rude",
    "Too little|About right|Too much",
    "Very slow|Slow|Average|Fast|Very fast",
    "SD|D|N|A|SA",
    "None|Mild|Moderate|Severe",
    "1 - Strongly disagree|2 - Disagree|3 - Neutral|4 - Agree|5 - Strongly agree",
    "Never (1)|Rarely (2)|Sometimes (3)|Often (4)",
    "1 = Cold|2|3|4|5 = Warm",
    "1 (Not at all)|2|3|4|5|6|7 (Very much)",
    "Strongly disagree|2|3|4|Strongly agree",
    "Strongly disagree|2|3|Neutral|5|6|Strongly agree",
    "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu"
    "|Stimme voll und ganz zu",
    "Pas du tout d'accord|Plutôt pas d'accord|Plutôt d'accord|Tout à fait d'accord",
    "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo"
    "|Totalmente de acuerdo",
    "Discordo totalmente|Discordo parcialmente|Neutro|Concordo parcialmente|Concordo totalmente",
    "Nie|Selten|Manchmal|Oft|Sehr oft|Immer",
]


@pytest.mark.parametrize("scale", SCALES)
def test_ordered_words_are_ranks(scale):
    words = np.array([*scale.split("|"), "Don't know", ""])
    size = len(words) - 2
    picks = np.random.default_rng(0).integers(0, size, (6, 60))
    picks[1][picks[1] == 1] = 0  # One column lacks a point, and one has only the upper two.
    picks[2] = size - 1 - picks[2] % 2
    picks[3, [7, 9]] = size, size + 1
    data = read({f"Q{j}": words[column] for j, column in enumerate(picks)})
    assert_array_equal(data.values, np.where(picks < size, picks + 1, nan).T)


def survey(width, count=40, scale=SCALES[0]):
    picks = np.random.default_rng(1).choice(scale.split("|"), (width, count))
    return {f"Q{j}": column for j, column in enumerate(picks)}


def test_what_describes_the_respondents_stays_a_label():
    about = {"smoker": ["yes", "no"] * 20, "income": ["low", "high", "medium", "low"] * 10}
    about |= {"sex": ["1 - Male", "2 - Female"] * 20, "job": ["employed", "unemployed"] * 20}
    data = read(about | survey(6))
    assert (data.columns, list(data.labels)) == (list(survey(6)), list(about))


def test_each_scale_of_a_survey_keeps_its_own_steps():
    other = "Strongly disagree|Somewhat disagree|Neither|Somewhat agree|Strongly agree"
    more = {f"R{j}": its for j, its in enumerate(survey(3, scale=other).values())}
    values = read(survey(3) | more).values
    assert_array_equal(values[:, :3], values[:, 3:])
    assert values.max() == 5


def test_factors_of_an_experiment_stay_labels():
    factors = survey(3, scale="low|medium|high")
    assert read(factors | reals(40, 4)).columns == list(reals(40, 4))


@pytest.mark.parametrize("tick", ["x", "✓", "Selected", "Yes", "+", "{}"])
def test_a_blank_tick_box_is_no(tick):
    ticks = np.random.default_rng(0).random((5, 30)) < 0.4
    titles = ["Bus", "Tram", "Own car", "Bicycle", "On foot"]
    columns = zip(titles, ticks, strict=True)
    data = read({title: np.where(its, tick.format(title), "") for title, its in columns})
    assert_array_equal(data.values, ticks.T)


def test_a_few_ticks_beside_measurements_are_labels():
    assert read(survey(3, scale="+|") | reals(40, 6)).columns == list(reals(40, 6))


def test_a_block_of_yes_and_no_is_measured():
    votes = survey(12, scale="y|n|?")
    data = read(votes | reals(40, 1))
    expected = [[{"y": 1, "n": 0, "?": nan}[cell] for cell in column] for column in votes.values()]
    assert_array_equal(data.values[:, :12].T, expected)


def test_cover_is_ranked():
    columns = {"Poa": "r|+|1|2a|", "Carex": ".|2m|2b|3|+", "Fagus": "5|4|2|1|"}
    data = read({title: cells.split("|") for title, cells in columns.items()})
    assert_array_equal(data.values.T, [[1, 2, 3, 5, 0], [0, 4, 6, 7, 2], [9, 8, 5, 3, 0]])


@pytest.mark.parametrize("calls", ["0/0|0/1|1/1|./.", "AA|AG|GG|NN", "C/C|T/C|T/T|--"])
def test_genotypes_are_counted(calls):
    picks = np.random.default_rng(0).choice(4, (12, 50), p=[0.6, 0.25, 0.1, 0.05])
    words = np.array(calls.split("|"))
    data = read({f"rs{j}": words[column] for j, column in enumerate(picks)})
    assert_array_equal(data.values, np.where(picks < 3, picks, nan).T)


@pytest.mark.parametrize("code", [-9, -1, 9, 99, -99, 999])
def test_codes_among_ratings_are_missing(code):
    ratings = np.random.default_rng(0).integers(1, 6, (8, 50)).astype(float)
    ratings[[0, 3, 3, 7], [4, 9, 20, 31]] = nan
    coded = np.nan_to_num(ratings, nan=code).astype(int)
    assert_array_equal(read({f"Q{j}": its for j, its in enumerate(coded)}).values, ratings.T)


RANDOM = np.random.default_rng(0)
PLAUSIBLE = {
    "counts": RANDOM.negative_binomial(0.3, 0.01, (10, 1500)),
    "rare species": RANDOM.negative_binomial(0.05, 0.003, (20, 300)),
    "pixels": RANDOM.integers(0, 256, (30, 400)) * (RANDOM.random((30, 400)) < 0.1),
    "a centred scale": RANDOM.integers(-1, 4, (40, 1)) - RANDOM.integers(0, 2, (40, 8)),
    "a scale up to 9": RANDOM.integers(1, 10, (40, 8)),
    "genotypes": RANDOM.choice([0, 1, 2, -9], (40, 30)),
    "signs": RANDOM.choice([-1, 1], (40, 30)),
    "balances": RANDOM.normal(0, 60, (10, 1500)).round(),
}


@pytest.mark.parametrize("name", PLAUSIBLE)
def test_plausible_values_are_no_codes(name):
    data = read({f"v{j}": its for j, its in enumerate(PLAUSIBLE[name].T)}, transpose=False)
    assert not np.isnan(data.values).any()


@pytest.mark.parametrize("code", [-1, -9, -888])
def test_a_recurring_negative_among_positive_fractions_is_a_code(code):
    columns = reals(20)
    columns["real0"][[2, 7]] = columns["real1"][4] = code
    assert np.argwhere(np.isnan(read(columns).values)).tolist() == [[2, 0], [4, 1], [7, 0]]


def test_the_decimal_mark_reaches_numbers_with_units():
    cells = "1,250 kg|2,500 kg|3,125 kg|4,750 kg"
    for mark, first in ((",", 1.25), (".", 1250)):
        assert read({"it": cells.split("|"), "n": [4, 9, 2, 7]}, decimal=mark).values[0, 0] == first


def test_one_word_throughout_is_no_rating_and_words_between_numbers_split_nothing():
    words = ["Disagree", "Neutral", "Agree"] * 4
    data = read({"language": ["EN"] * 12, "Q1": words, "Q2": words[::-1], "Q3": sorted(words)})
    assert data.columns == ["Q1", "Q2", "Q3"]
    assert read({"doses": ["1 and 2"] * 12, **reals(12)}).columns == ["real0", "real1"]
