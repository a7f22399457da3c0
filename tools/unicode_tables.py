"""Prints src/formats/tokenizer/unicode_table.h, from what the `tokenizers` package does.

That package takes its classes of characters from several libraries, each at its own version of
Unicode, so no one version of the database describes it. It is asked about every code point instead.
Released token ids depend on the table: a newer package is no reason to change it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers

# In the order of sbi_category_names.
CATEGORIES = (
    "Cn Cc Cf Co Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp"
)
ALL = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
LAST_MARK = "\u0345"  # no other has so high a combining class


def without(text: str, pattern: str) -> str:
    return str(normalizers.Replace(Regex(pattern), "").normalize_str(text))


def changes(normalizer: Any, texts: Iterable[str]) -> dict[str, str]:
    """What each text becomes, if it changes. No normalizer here touches or makes a line feed."""
    before = [text for text in texts if "\n" not in text]
    after = normalizer.normalize_str("\n".join(before)).split("\n")
    return {old: new for old, new in zip(before, after, strict=True) if old != new}


def alternate(splitter: Any, text: str) -> set[str]:
    """The members of a class whose runs the splitter cuts out. The text starts outside it."""
    return {c for piece, _ in splitter.pre_tokenize_str(text)[1::2] for c in piece}


def bert(step: str) -> Any:
    steps = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
    return normalizers.BertNormalizer(**{name: name == step for name in steps})


def categories() -> dict[str, int]:
    used = without(ALL, r"\p{Cn}+")
    public = without(used, r"\p{Co}+")
    found = dict.fromkeys(used, CATEGORIES.split().index("Co"))
    for number, name in enumerate(CATEGORIES.split()):
        found.update(dict.fromkeys(without(public, rf"\P{{{name}}}+"), number))
    return found


def classes() -> list[set[str]]:
    """In the order of sbi_character_class's bits."""
    spaces = set(without(ALL, r"\S+"))
    solid = "".join(c for c in ALL if c not in spaces)
    cleaner = bert("clean_text")
    dropped = set(solid) - set(cleaner.normalize_str(solid))
    dropped |= {c for c in spaces if not cleaner.normalize_str(c)}
    decomposed = changes(normalizers.NFKD(), ALL)
    canonical = changes(normalizers.NFD(), decomposed)
    atoms = "".join(c for c in ALL if c not in canonical)
    moved = {pair[1] for pair in changes(normalizers.NFD(), (LAST_MARK + c for c in atoms))}
    composites = changes(normalizers.NFC(), canonical.values())
    return [
        spaces,
        alternate(pre_tokenizers.Digits(individual_digits=False), ALL),
        alternate(pre_tokenizers.Whitespace(), solid),
        alternate(pre_tokenizers.Punctuation("contiguous"), ALL),
        dropped,
        set(bert("handle_chinese_chars").normalize_str(solid).split(" ")[1::2]),
        set(atoms) - set(bert("strip_accents").normalize_str(atoms)),
        set(ALL) - set(normalizers.StripAccents().normalize_str(ALL)),
        {*decomposed, *moved, LAST_MARK},
        {c for parts in composites for c in parts[1:]},
    ]


def runs() -> list[tuple[int, int]]:
    """The first code point of each run of like characters, and their category and classes."""
    kinds = [0] * 0x110000
    for c, category in categories().items():
        kinds[ord(c)] = category
    for bit, members in enumerate(classes()):
        for c in members:
            kinds[ord(c)] |= 32 << bit
    return [(i, kind) for i, kind in enumerate(kinds) if i <= 128 or kind != kinds[i - 1]]


def case_runs() -> list[list[int]]:
    """First, last, step and offset. The one capital that becomes two characters is left to C."""
    lower = changes(normalizers.Lowercase(), ALL)
    assert lower.pop("\u0130") == "i\u0307"
    found: list[list[int]] = []
    for capital, small in lower.items():
        code, offset = ord(capital), ord(small) - ord(capital)
        first, last, step, shared = found[-1] if found else (0, 0, 0, 0)
        if offset == shared and (code - last == step or (first == last and code - last == 2)):
            found[-1] = [first, code, code - last, offset]
        else:
            found.append([code, code, 1, offset])
    return found


def array(comment: str, declaration: str, items: Iterable[str]) -> Iterator[str]:
    yield from ("", f"/* {comment} */", f"static const {declaration} = {{")
    line = "   "
    for item in items:
        if len(line) + len(item) + 2 > 100:
            yield line
            line = "   "
        line += f" {item},"
    yield from (line, "};")


def table() -> str:
    starts = runs()
    kinds = sorted({kind for _, kind in starts})
    assert len(kinds) <= 256
    lines = [
        f"/* Made by tools/unicode_tables.py from tokenizers {tokenizers.__version__}. "
        "Only unicode.c includes it. */",
        "#include <stdint.h>",
        "",
        "/* clang-format off */",
        *array("A category, plus classes.", "uint16_t kinds[]", map(hex, kinds)),
        *array(
            "A run's first code point times 256, plus its kind's index. ASCII has a run for each.",
            "uint32_t runs[]",
            (hex(code << 8 | kinds.index(kind)) for code, kind in starts),
        ),
        *array(
            "Capitals: the first, the last, the step between them and the offset to lower case.",
            "int32_t capitals[][4]",
            (f"{{{a:#x}, {b:#x}, {step}, {offset}}}" for a, b, step, offset in case_runs()),
        ),
        "/* clang-format on */",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(table(), end="")
