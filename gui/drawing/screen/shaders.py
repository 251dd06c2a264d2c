"""The programs with which the graphics card projects points and draws their markers."""

from ..points.markers import (
    EDGES,
    HOLLOW,
    LEAST_EDGED,
    REACH,
    SELECTED,
    VARIANTS,
    outline_distances,
)

DEPTH = 2.0  # how far the view reaches before and behind its centre, in radii of the scene
_SHAPES, _SIDE, _ = outline_distances().shape

VERTEX = f"""#version 120
attribute vec3 place;
attribute vec3 tint;
attribute vec3 look;  // the marker's kind, its relative size, and 1 unless it belongs behind
uniform mat4 matrix;
uniform vec3 paper, ink;
uniform float size, ratio, strength, haze, selected;
varying vec3 inside, edge;
varying vec4 marker;  // the shape; and in pixels the radius, half the edge, and the whole square
void main() {{
    gl_Position = matrix * vec4(place, 1.0);
    float farness = clamp(0.5 + gl_Position.z * {DEPTH / 2}, 0.0, 1.0);
    gl_Position.z = 0.4 + 0.5 * farness - 0.6 * max(look.z, 2.0 * selected);
    float kept = strength * (1.0 - haze * farness * farness);
    float shape = floor((look.x + 0.5) / {VARIANTS}.0), variant = look.x - shape * {VARIANTS}.0;
    float across = size * look.y, isEdged = float(across > {LEAST_EDGED}.0);
    float width = across * {EDGES[0]} * isEdged;
    inside = mix(paper, tint, kept);
    edge = paper;
    if (abs(variant - {HOLLOW}.0) < 0.5) {{
        width = max(across * {EDGES[HOLLOW]}, 0.8);
        across *= 0.85;
        edge = inside;
        inside = paper;
    }} else if (abs(variant - {SELECTED}.0) < 0.5) {{
        width = across * {EDGES[SELECTED]} * isEdged;
        edge = ink;
    }}
    gl_PointSize = ceil((across * (shape > 0.5 ? 1.4 : 1.0) + width) * ratio + 0.5);
    marker = vec4(shape, across * ratio / 2.0, width * ratio / 2.0, gl_PointSize);
}}
"""

FRAGMENT = f"""#version 120
uniform sampler2D distances;
uniform float opacity;
varying vec3 inside, edge;
varying vec4 marker;
void main() {{
    vec2 at = (gl_PointCoord - 0.5) * marker.w / marker.y;
    vec2 cell = (clamp(at / {2 * REACH} + 0.5, 0.0, 1.0) * {_SIDE - 1}.0 + 0.5) / {_SIDE}.0;
    float listed = texture2D(distances, vec2(cell.x, (marker.x + cell.y) / {_SHAPES}.0)).r;
    float gap = (marker.x > 0.5 ? 2.0 * listed - 1.0 : length(at) - 1.0) * marker.y;
    float cover = min(0.5 + marker.z - gap, 1.0), core = clamp(0.5 - marker.z - gap, 0.0, 1.0);
    // A faint rim would hide the points behind it, and a small dot is mostly rim.
    if (cover < (marker.y < 2.0 ? 0.3 : 0.12)) discard;
    gl_FragColor = opacity * vec4(inside * core + edge * (cover - core), cover);
}}
"""
