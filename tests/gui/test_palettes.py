"""Colours can be told apart, on both papers and by people who are colour-blind."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from lowdim.gui.drawing.colours.palettes import BLANK_GREY, PALETTES, USUAL_PALETTE
from lowdim.gui.widgets.theme import DARK, LIGHT, rgb

TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# Machado, Oliveira & Fernandes (2009), at full severity.
SIGHTS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
USUAL = PALETTES[USUAL_PALETTE]


def lab(colours, sight=None):
    shares = np.array(colours) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    linear = np.clip(linear @ np.transpose(SIGHTS[sight]), 0, 1) if sight else linear
    xyz = linear @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_twenty_groups_differ_from_each_other_from_blanks_and_from_the_paper(theme):
    colours = USUAL.group_colours(theme is DARK)
    assert len(colours) == 20
    assert pdist(lab([*colours, BLANK_GREY, rgb(theme.paper)])).min() > 20


@pytest.mark.parametrize("name", PALETTES)
def test_every_group_stands_out_on_the_dark_paper(name):
    colours = lab([rgb(DARK.paper), *PALETTES[name].group_colours(is_dark=True)])
    paper, *luminances = ((colours[:, 0] + 16) / 116) ** 3
    assert (min(luminances) + 0.05) / (paper + 0.05) > 3  # what WCAG asks of graphics
    assert pdist(colours).min() > 20


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("is_dark", [False, True])
def test_the_first_eight_differ_for_the_colour_blind(sight, is_dark):
    colours = USUAL.group_colours(is_dark)[:8]
    assert pdist(lab(colours, sight)).min() > 12  # five just noticeable differences


@pytest.mark.parametrize("name", [name for name in PALETTES if name != "Greys"])
@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_only_blanks_are_grey_and_no_ramp_fades_into_the_paper(name, theme):
    palette = PALETTES[name]
    ramps = [ramp.colours(theme is DARK) for ramp in (palette.ramp, palette.amounts)]
    colours = lab(np.vstack([palette.group_colours(theme is DARK), *ramps]))
    for other in lab([BLANK_GREY, rgb(theme.paper)]):
        assert np.linalg.norm(colours - other, axis=1).min() > 18
