"""Rows and columns that would count the data twice, or that count what is no part of it:
subtotals, higher taxonomic ranks, and an aligner's tallies among genes."""

import re

import numpy as np

from ...arrays import Array, Table, dense
from ...wording import counted, listed
from ..cells import Cells
from . import vocabulary

_UNASSIGNED = re.compile(
    r"N_(unmapped|multimapping|noFeature|ambiguous)|_{0,2}(no_feature|too_low_aQual|not_aligned"
    r"|alignment_not_unique)|__ambiguous|(UNMAPPED|UNINTEGRATED|UNGROUPED)(\|.*)?|Unassigned_\w+"
)
_SUBTOTAL = re.compile(r"total|\bsum(me)?\b|^all\b|gesamt", re.IGNORECASE)
_TOTALS = ("total", "sum", "all", "gesamt")  # to pass over most tables quickly
_RANK_TITLE = re.compile(r"(tax\w* )?(rank|level|lvl)( (type|code))?")
_RANKS = "dkpcofgs"  # domain, kingdom, phylum ... species
_COLUMNS = 40  # enough to check a sum by
_TALLIES = "reads that were assigned to nothing are no gene"
_NONE = np.empty(0, int), ""  # no rows to leave out, and so no reason


def drop_aggregates(cells: Cells, measured: list[int], name: int | None, *, sums: bool) -> None:
    """`name` is the column that names the rows. Without `sums`, only tallies are left out."""
    if not measured or vocabulary.is_exported_map(cells.titles):
        return
    columns = measured[:: 1 + len(measured) // _COLUMNS]
    for find in (_tallies, _other_ranks, _subtotals) if sums else (_tallies,):
        names = cells.names if name is None else cells.written.get(name, [None])[0]
        rows, why = find(cells, [] if names is None else list(names), columns)
        if 0 < len(rows) < len(cells):
            shown = [cells.place(row) for row in rows[:3].tolist()]
            if names is not None:
                shown = [f'"{names[row]}" in {at}' for row, at in zip(rows, shown, strict=False)]
            more = f"; and {len(rows) - 3:,} more" if len(rows) > 3 else ""
            cells.notes.append(
                f"Left out {counted(len(rows), 'row')}, as {why}: {'; '.join(shown)}{more}."
            )
            cells.leave_out(rows)
            if find is _tallies and name is not None:
                cells.titles[name] = cells.titles[name] or "gene"  # So that is what the rows are.


def aggregate_columns(cells: Cells, measured: list[int]) -> dict[int, str]:
    """The same among columns, in a table that has its samples in rows. With the reason for each."""
    titles = [cells.titles[j] for j in measured]
    found = dict.fromkeys((measured[at] for at in _tallies(cells, titles, [])[0]), _TALLIES)
    if _are_lineages(titles):
        values = dense(cells.numbers[:: 1 + len(cells) // _COLUMNS][:, measured]).T
        others, why = _outside_rank(titles, np.nan_to_num(values))
        found |= dict.fromkeys((measured[at] for at in others), why)
    return found


def drop_aggregate_columns(table: Cells) -> None:
    """For a table that was made of a long list, in which a total is one more species."""
    every = list(range(len(table.titles)))
    found = aggregate_columns(table, every)
    for index in (j for j in every if vocabulary.TOTAL.fullmatch(table.titles[j].lower())):
        if np.allclose(2 * table.column(index), table.numbers.sum(axis=1), rtol=0.01):
            found[index] = "it is the sum of the others"
    for reason in dict.fromkeys(found.values()):
        titles = [table.titles[index] for index, its in found.items() if its == reason]
        table.notes.append(f"Left out {listed(titles)}, as {reason}.")
    if found:
        table.keep_columns([index for index in every if index not in found])


def _tallies(cells: Cells, names: list[str], columns: list[int]) -> tuple[Array, str]:
    # The first letter turns down most names quickly.
    rows = [
        i for i, name in enumerate(names) if name[:1] in "N_Unta" and _UNASSIGNED.fullmatch(name)
    ]
    # HTSeq once wrote this one without its underscores, along with the others.
    rows += [names.index("ambiguous")] if rows and "ambiguous" in names else []
    return np.array(sorted(rows), int), _TALLIES


def _values(numbers: Table, columns: list[int]) -> Array:
    return np.nan_to_num(dense(numbers[:, columns]).astype(float), posinf=0, neginf=0)


def _other_ranks(cells: Cells, names: list[str], columns: list[int]) -> tuple[Array, str]:
    if _are_lineages(names):
        return _outside_rank(names, _values(cells.numbers, columns))
    for index, (text, _) in cells.written.items():
        if _RANK_TITLE.fullmatch(vocabulary.key(cells.titles[index])):
            ranks = np.array([_stated_rank(cell) for cell in text])
            values = _values(cells.numbers, columns)
            sums = np.array(
                [values[ranks == rank].sum(axis=0) for rank in np.unique(ranks) if rank > 1]
            )
            # Each rank holds the one below it, which is not so in a list of taxa of mixed ranks.
            if len(sums) > 2 and (sums[:-1] >= 0.9 * sums[1:]).all():
                return _best_rank(names, ranks, values)
    return _NONE


def _stated_rank(cell: str) -> int:
    is_rank = re.fullmatch(
        r"[A-Z]|domain|kingdom|phylum|class|order|family|genus|species", cell, re.IGNORECASE
    )
    return _RANKS.find(cell[0].lower()) if is_rank else -1


def _are_lineages(names: list[str]) -> bool:
    some = names[:: 1 + len(names) // 200]
    return len(names) > 3 and 3 * sum("|" in name or ";" in name for name in some) > len(some)


def _outside_rank(names: list[str], values: Array) -> tuple[Array, str]:
    """The lineages to leave out, if higher ranks stand among them and hold their sums."""
    paths = [tuple(part.strip() for part in re.split("[|;]", name.strip("|; "))) for name in names]
    rows = {path: row for row, path in enumerate(paths)}
    parents = np.array([rows.get(path[:-1], -1) for path in paths])
    is_child, depths = parents >= 0, np.array([len(path) for path in paths])
    if is_child.sum() < max(2, (depths > 1).sum() / 2):
        return _NONE
    leaves = [path[-1] for path, has in zip(paths, is_child, strict=True) if has]
    if depths.max() == 2 and len(set(leaves)) < 0.8 * len(leaves):
        return np.flatnonzero(is_child), "they only divide the rows above them"
    below = np.zeros_like(values)
    np.add.at(below, parents[is_child], values[is_child])
    held = np.unique(parents[is_child])
    if (values[held] >= 0.98 * below[held]).all(axis=1).mean() < 0.9:
        return _NONE
    # Some lineages skip a rank, so a prefix such as "g__" says more than the depth.
    prefixes = [re.match(r"([a-z])_", path[-1]) for path in paths]
    if np.mean([prefix is not None for prefix in prefixes]) > 0.8:
        depths = np.array([_RANKS.find(prefix[1]) if prefix else -1 for prefix in prefixes])
    return _best_rank(names, depths, values)


def _best_rank(names: list[str], ranks: Array, values: Array) -> tuple[Array, str]:
    """All but the finest rank that holds most of nearly every sample."""
    levels = [rank for rank in np.unique(ranks)[::-1] if rank >= 0]
    sums = np.array([values[ranks == rank].sum(axis=0) for rank in levels])
    whole = sums.max(axis=0, initial=0)
    if not whole.any():
        return _NONE
    for rank, shares in zip(levels, sums[:, whole > 0] / whole[whole > 0], strict=True):
        kept = np.flatnonzero(ranks == rank)
        if len(kept) > 1 and np.median(shares) >= 0.7 and np.quantile(shares, 0.1) >= 0.4:
            example = [re.split("[|;]", names[kept[0]].strip("|; "))[-1].strip()] if names else []
            such = f" (that of {listed(example)})" if names else ""
            return np.flatnonzero(ranks != rank), f"the ranks are stacked, and one{such} is enough"
    return _NONE


def _subtotals(cells: Cells, names: list[str], columns: list[int]) -> tuple[Array, str]:
    """Rows that are the sum of a run of rows just above or below them."""
    texts = [column for j, column in sorted(cells.written.items())[:4] if cells.is_text(j)]
    if len(cells) > 20_000 or not (texts or cells.names):
        return _NONE
    is_titled = np.zeros(len(cells), bool)
    for text in [names, *(column.text.tolist() for column in texts)]:
        whole = "\n".join(text).lower()
        if any(word in whole for word in _TOTALS):
            titles = {cell for cell in set(text) if _SUBTOTAL.search(cell)}
            is_titled |= [cell in titles for cell in text]
    values = _values(cells.numbers, columns)
    left = np.flatnonzero(values.any(axis=1))
    everything = left
    for _ in range(4):  # Totals of subtotals show once those are gone.
        found = _titled_sums(values[left], is_titled[left])
        if any(name[:1].isalpha() for name in names[:20]):
            found |= _exact_sums(values[left])
        if not found:
            break
        left = np.delete(left, sorted(found))
    return np.setdiff1d(everything, left), "each is the sum of the rows beside it"


def _titled_sums(values: Array, is_titled: Array) -> set[int]:
    """With a title such as "Subtotal", half of the columns may hold years or rates."""
    count = len(values)
    if count < 3 or not is_titled.any():
        return set()
    running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    found: set[int] = set()
    edges = [-1, *np.flatnonzero(is_titled).tolist(), count]
    for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
        for start, stop in ((before + 1, row), (row + 1, after)):
            close = np.isclose(running[stop] - running[start], values[row], rtol=0.005, atol=0)
            if stop > start and close[values[row] != 0].mean() >= 0.5:
                found.add(row)
    # Where such a title is common, as the diagnosis "ALL" is, some row adds up by chance.
    return found if 2 * len(found) >= is_titled.sum() else set()


def _exact_sums(values: Array) -> set[int]:
    count, found = len(values), set()
    if min(values.shape) < 3 or values.min() < 0:
        return found
    # A weighted sum of each row finds where its run would end.
    sizes = values @ np.sqrt(np.arange(2, values.shape[1] + 2))
    reach, rows = np.r_[0, sizes.cumsum()], np.arange(count)
    for near, target in ((rows + 1, reach[1:] + sizes), (rows, reach[:-1] - sizes)):
        far = np.searchsorted(reach, target - 1e-7 * sizes).clip(max=count)
        is_run = (np.abs(reach[far] - target) <= 1e-7 * sizes) & (np.abs(far - near) > 1)
        for row in np.flatnonzero(is_run).tolist():
            start, stop = sorted((near[row], far[row]))
            if _is_no_accident(values[row], values[start:stop], count):
                found.add(row)
    return found


def _is_no_accident(total: Array, parts: Array, tries: int) -> bool:
    """Small counts add up by chance, and so do rows that are multiples of one another."""
    if not np.allclose(parts.sum(axis=0), total, rtol=1e-9):
        return False
    digits = np.sort(np.log10(1 + np.unique(total) * (1 if (parts % 1 == 0).all() else 10)))
    is_varied = not np.allclose(parts[0] / parts[0].sum(), total / total.sum())
    return bool(is_varied and digits[digits > 1][:-1].sum() >= 4 + np.log10(tries))
