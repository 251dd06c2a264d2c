"""Where names are put."""

from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QLineF, QPointF, QRectF

from lowdim.gui.drawing.naming.placing import place_names
from lowdim.gui.drawing.naming.spots import Ground, Labels, leaders_to

PAGE, RADIUS = QRectF(0, 0, 320, 280), 3.0


def placed(anchors, widths, boxes=()):
    sizes = np.column_stack([widths, np.full(len(widths), 10.0)])
    ground = Ground(np.array(PAGE.getCoords()), anchors, RADIUS, np.array(boxes), np.array([]))
    none = np.zeros(len(anchors), bool)
    return place_names(Labels(anchors, sizes, np.zeros((len(anchors), 2)), none, none), ground, 60)


def rect_of(box):
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))


def gaps_to(box, points):
    return np.linalg.norm(np.clip(points, box[:2], box[2:]) - points, axis=1)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(1, 90), st.sampled_from([8, 30, 70]))
def test_no_name_covers_anything_or_seems_another_points(seed, count, spread):
    rng = np.random.default_rng(seed)
    anchors = np.clip(rng.normal([160, 140], spread, (count, 2)), 2, 278)
    fixed = [100.0, 20, 160, 40]
    boxes, has_leader = placed(anchors, rng.uniform(8, 60, count), [fixed])
    shown = np.flatnonzero(np.isfinite(boxes[:, 0]))
    rects = [rect_of(boxes[name]) for name in shown]
    assert len(shown) >= min(count, 12)
    assert all(map(PAGE.contains, rects))
    assert not any(a.intersects(b) for a, b in combinations([*rects, rect_of(fixed)], 2))
    for name in shown:
        gaps = gaps_to(boxes[name], anchors)
        assert gaps.min() >= RADIUS
        if has_leader[name]:
            leader = QLineF(*leaders_to(anchors[name], boxes[name], RADIUS))
            along = [leader.pointAt(share) for share in np.linspace(0.02, 0.98, 12)]
            assert not any(rect.contains(point) for rect in rects for point in along)
        else:
            is_apart = np.linalg.norm(anchors - anchors[name], axis=1) > RADIUS
            assert (gaps[is_apart] > gaps[name] + 1).all()


def test_fifty_names_fit_around_a_clump_on_a_small_page():
    rng = np.random.default_rng(1)
    boxes, _ = placed(rng.normal([160, 140], 45, (50, 2)), rng.uniform(10, 45, 50))
    assert np.isfinite(boxes).all()


def test_names_with_room_touch_their_points():
    anchors = np.array([[x, y] for x in (40.0, 140, 240) for y in (50.0, 140, 230)])
    boxes, has_leader = placed(anchors, np.full(9, 40.0))
    assert not has_leader.any()
    assert all(gaps_to(box, anchors).min() < 2 * RADIUS for box in boxes)
