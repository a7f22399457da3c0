"""Reading and writing CSV."""

import csv
import io

import numpy as np
import pytest
from cli_support import check_reads_as, npy, put, refusal, run

TABLE = [[1.5, -2, 300], [4, 0.25, 6]]
PLAIN = "1.5,-2,300\n4,0.25,6\n"
GERMAN = "1,5;-2;300\n4;0,25;6\n"
FORMS = {
    "plain": PLAIN,
    "no last newline": PLAIN.strip(),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "decimal commas": GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "tabs": PLAIN.replace(",", "\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "spaces": "  1.5   -2  3e2 \n  4 .25 +6.\n",
    "padding": PLAIN.replace(",", " ,\t"),
    "quoted decimal commas": '"1,5",-2,300\n4,"0,25",6\n',
    "header": 'a,"b,\n""c""",d;e\n' + PLAIN,
    "header with commas": "x, m;y, m;z\n" + GERMAN,
    "header over spaces": "x, y, z\n" + PLAIN.replace(",", " "),
    "title and units": "Weights\n\na,b,c\nm,m,m\n" + PLAIN,
    "Latin-1 header": ("é,b,c\n" + PLAIN).encode("latin-1"),
    "blank lines": "\n" + PLAIN.replace("\n", "\n\n  \n,,\n"),
    "comments": "# a; b\n" + PLAIN.replace("\n", " # c; d\n"),
    "trailing delimiters": PLAIN.replace("\n", ",\n"),
    "pandas index": ",0,1,2\n0,1.5,-2,300\n1,4,0.25,6\n",
    "R row names": '"","V1","V2","V3"\n"x",1.5,-2,300\n"y",4,0.25,6\n',
    "minus sign": PLAIN.replace("-", "\N{MINUS SIGN}"),
}
for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
    FORMS[encoding] = ("\U0001d465,b,c\n" + PLAIN).encode(encoding)
    FORMS[encoding + " with BOM"] = ("\ufeff" + PLAIN).encode(encoding)


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    check_reads_as(FORMS[form], TABLE)


@pytest.mark.parametrize("delimiter", ",;\t |")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_csv_module(delimiter, quoting):
    values = np.random.default_rng(3).normal(size=(300, 4))
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows(["abcd", *values.tolist()])
    check_reads_as(stream.getvalue(), values)


@pytest.mark.parametrize("flags", [[], ["--fixed"]])
def test_same_digest_as_loadtxt(flags):
    np.savetxt("a.csv", np.random.default_rng(4).normal(size=(9, 9)) * 999, "%.12g", ",")
    put("a.npy", npy(np.loadtxt("a.csv", delimiter=",")))
    from_text = run("matmul", "a.csv", "a.csv", *flags).out
    assert from_text == run("matmul", "a.npy", "a.npy", *flags).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2\n3,x\n", "line 2, column 2: 'x'"),
        ("1,x\n3,4\n", "line 1, column 2: 'x'"),
        ("NA,NA\n3,4\n", "line 1, column 1: 'NA'"),
        ("1.2.3\n4\n", "'1.2.3'"),
        ("1,2\n#N/A,4\n", "'#N/A'"),
        ("1,2\n#DIV/0!,4\n", "'#DIV/0!'"),
        ("1,1.#INF\n", "'1.#INF'"),
        ("1,5;2\n#¡DIV/0!;4\n5;6\n", "line 2, column 1"),
        ("1\t2\n####\t4\n", "'####'"),
        ("-nan(ind),-nan(ind)\n3,4\n", "line 1, column 1"),
        ("Err:502,Err:502\n3,4\n", "'Err:502'"),
        ('"V1" "V2"\n"1" 0.5 0.25\n"2" 1.5 2.5\n', "may be row numbers"),
        ("1,0x10\n", "'0x10'"),
        ("1,\x1b[2J\n", r"'\x1b[2J'"),
        ("1,,3\n", "line 1, column 2 is empty"),
        (",2,3\n4,5,6\n", "line 1, column 1 is empty"),
        (",0,1\n,5,6\n", "line 2, column 1 is empty"),
        ("1,2\n3\n", "line 2 ends at column 1"),
        ("1,5;2.5\n", "another decimal mark"),
        ("1.234;5\n", "thousands separator"),
        ("1,234\t5\n", "thousands separator"),
        ("x\n1,5\n2,5\n", "sep=;"),
        ("0,1\n0.5,1.5\n", "pandas"),
        ('1,2\n"3,4\n', "line 2 opens a quote"),
        ("1,2\n3,\x004\n", "line 2 holds a NUL"),
        ("a,b\n", "no row of numbers"),
        ('"" a b\n1 2\n', "header on line 1 ends at column 3"),
    ],
)
def test_nothing_is_misread(text, cause):
    assert cause in refusal("matmul", put("a.csv", text), "a.csv")


def test_output_gives_the_bits_back():
    values = np.random.default_rng(5).integers(0, 2**32, 70000, np.uint32).view(np.float32)
    values[:6] = [np.nan, np.inf, -np.inf, 0, 1e-45, 3.4028235e38]
    put("a", npy(values.reshape(-1, 1)))
    first = run("matmul", "a", put("one", "1"), "-o", "c.CSV").out
    np.testing.assert_array_equal(np.loadtxt("c.CSV").astype(np.float32), values)
    assert run("matmul", "c.CSV", "one").out == first


def test_output_shapes():
    run("matmul", put("a", PLAIN), put("b", npy(np.eye(3))), "-o", "c.csv")
    assert np.loadtxt("c.csv", delimiter=",").tolist() == TABLE
    assert "two axes" in refusal("matmul", put("a", npy(np.ones((2, 3, 3)))), "b", "-o", "c.csv")
    assert "one number" in refusal("matmul", put("a", npy(np.ones((0, 3)))), "b", "-o", "c.csv")
