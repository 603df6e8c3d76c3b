#!/usr/bin/env python3
"""Derive the constants and polynomials of the device math library.

Needs mpmath. Rewrites include/offramp/math/coefficients.h.

Each polynomial is a weighted least-squares fit at Chebyshev nodes, which is
close to minimax, of the lowest degree that meets its tolerance. Coefficients
are rounded from the constant term up, and the higher ones make up for it.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real = Any  # mpmath's numbers have no static type.
Function = Callable[[Real], Real]

OUTPUT = Path(__file__).parent.parent / "include/offramp/math/coefficients.h"
COLUMNS = 100
NODES = 100
MAX_TERMS = 36
TWO_OVER_PI_WORDS = 19

mp.prec = 320


@dataclass(frozen=True)
class Format:
    """A C floating-point type."""

    name: str
    bits: int

    def round(self, value: Real) -> Real:
        with mp.workprec(self.bits):
            return +mp.mpf(value)

    def literal(self, value: Real) -> str:
        number = float(self.round(value))
        return repr(number) if self is DOUBLE else repr(float(f"{number:.9g}")) + "f"

    def split(self, value: Real, parts: int) -> Iterator[Real]:
        """Numbers of this type that add up to `value`."""
        for _ in range(parts):
            yield self.round(value)
            value -= self.round(value)


FLOAT = Format("float", 24)
DOUBLE = Format("double", 53)


@dataclass(frozen=True)
class Fit:
    """A polynomial in `v - center` for `function(v)`.

    `weight(v)` turns its error into the relative error of what the caller
    computes, and is that of `function` itself if left out. `tolerance` bounds
    the result, in units of the format's rounding error.
    """

    name: str
    meaning: str
    function: Function
    interval: tuple[Real, Real]
    weight: Function | None = None
    tolerance: float = 0.25
    center: Real = 0
    formats: tuple[Format, ...] = (FLOAT, DOUBLE)


def back_substitute(gram: Real, moments: Real, rounding: Function) -> list[Real]:
    """Solve the normal equations, rounding each unknown before the next is found."""
    size = len(moments)
    rows = [[*gram[i][:size], moments[i]] for i in range(size)]
    for pivot in reversed(range(size)):
        for i in range(pivot):
            factor = rows[i][pivot] / rows[pivot][pivot]
            rows[i] = [a - factor * b for a, b in zip(rows[i], rows[pivot], strict=True)]
    solution: list[Real] = []
    for i, row in enumerate(rows):
        solution.append(rounding((row[-1] - mp.fdot(row[:i], solution)) / row[i]))
    return solution


def coefficients(fit: Fit, form: Format) -> list[Real]:
    """The fit's coefficients, from the constant term up."""
    low, high = map(mp.mpf, fit.interval)
    nodes = [low + (high - low) * mp.sinpi((i + 0.5) / (2 * NODES)) ** 2 for i in range(NODES)]
    values = [fit.function(v) for v in nodes]
    weights = [fit.weight(v) for v in nodes] if fit.weight else [1 / y for y in values]
    target = [w * y for w, y in zip(weights, values, strict=True)]
    offsets = [v - form.round(fit.center) for v in nodes]
    basis = [[w * v**k for w, v in zip(weights, offsets, strict=True)] for k in range(MAX_TERMS)]
    gram = [[mp.fdot(a, b) for b in basis] for a in basis]
    moments = [mp.fdot(a, target) for a in basis]
    for terms in range(1, MAX_TERMS + 1):
        exact = back_substitute(gram, moments[:terms], mp.mpf)
        fitted = (mp.fdot(exact, column) for column in zip(*basis[:terms], strict=True))
        error = max(abs(a - b) for a, b in zip(fitted, target, strict=True))
        if error <= mp.ldexp(fit.tolerance, -form.bits):
            return back_substitute(gram, moments[:terms], form.round)
    raise ValueError(f"{fit.name} needs more than {MAX_TERMS} terms as {form.name}")


def odd_tail(name: str, function: Function, limit: Real, tolerance: float = 0.25) -> Fit:
    """P, where function(x) = x + x^3 P(x^2) up to `limit`."""
    return Fit(
        f"{name}_tail",
        f"({name}(x) - x) / x^3, where v = x^2",
        lambda v: (function(mp.sqrt(v)) / mp.sqrt(v) - 1) / v,
        (0, limit**2),
        lambda v: v * mp.sqrt(v) / function(mp.sqrt(v)),
        tolerance,
    )


def exponential_fits() -> Iterator[Fit]:
    half = mp.ln2 / 2 * 1.001
    yield Fit(
        "exp_tail",
        "(exp(v) - 1 - v) / v^2",
        lambda v: (mp.expm1(v) - v) / v**2,
        (-half, half),
        lambda v: v**2 / mp.expm1(v),
        0.4,
    )
    yield Fit(
        "exp2_slope",
        "(2^v - 1) / v",
        lambda v: (2**v - 1) / v,
        (-0.5, 0.5),
        lambda v: v / 2**v,
    )
    yield Fit(
        "log1p_tail",
        "(log(1 + v) - v) / v^2",
        lambda v: (mp.log1p(v) - v) / v**2,
        (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
        lambda v: v**2 / mp.log1p(v),
        formats=(FLOAT,),
    )
    ratio = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)

    def log_ratio(v: Real) -> Real:
        return (2 * mp.atanh(mp.sqrt(v)) / mp.sqrt(v) - 2) / v

    yield Fit(
        "log_ratio_tail",
        "(log((1 + s) / (1 - s)) - 2 s) / s^3, where v = s^2",
        log_ratio,
        (0, ratio**2),
        lambda v: v / 2,
        formats=(DOUBLE,),
    )
    yield Fit(
        "log_ratio_far_tail",
        "(log((1 + s) / (1 - s)) - 2 s - 2/3 s^3) / s^5, where v = s^2",
        lambda v: (log_ratio(v) - mp.mpf(2) / 3) / v,
        (0, ratio**2),
        lambda v: v**2 / 2,
        tolerance=2**-11,
    )
    yield replace(odd_tail("tanh", mp.tanh, 0.625), formats=(FLOAT,))
    yield Fit(
        "rcbrt_estimate",
        "v^(-1/3), roughly",
        lambda v: 1 / mp.cbrt(v),
        (1, 2),
        tolerance=2**10,
        formats=(FLOAT,),
    )


def trigonometric_fits() -> Iterator[Fit]:
    quarter = mp.pi / 4 * 1.01
    yield odd_tail("sin", mp.sin, quarter)
    yield odd_tail("tan", mp.tan, quarter, 0.5)
    yield odd_tail("asin", mp.asin, 0.5)
    yield odd_tail("atan", mp.atan, 1, 0.4)
    yield Fit(
        "cos_slope",
        "(cos(x) - 1) / x^2, where v = x^2",
        lambda v: (mp.cos(mp.sqrt(v)) - 1) / v,
        (0, quarter**2),
        lambda v: v / mp.cos(mp.sqrt(v)),
    )
    yield Fit(
        "sinpi_tail",
        "(sin(pi x) - pi x) / x^3, where v = x^2",
        lambda v: (mp.sinpi(mp.sqrt(v)) / mp.sqrt(v) - mp.pi) / v,
        (0, 1 / 16),
        lambda v: v / mp.pi,
    )
    yield Fit(
        "cospi_slope",
        "(cos(pi x) - 1) / x^2, where v = x^2",
        lambda v: (mp.cospi(mp.sqrt(v)) - 1) / v,
        (0, 1 / 16),
        lambda v: v / mp.cospi(mp.sqrt(v)),
    )


def erfcx(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def inverse_erf(w: Real) -> Real:
    """erfinv(x), where w = -log(1 - x^2)."""
    complement = mp.exp(-w) / (1 + mp.sqrt(-mp.expm1(-w)))
    return mp.findroot(lambda z: mp.log(mp.erfc(z) / complement), mp.sqrt(w))


def error_function_fits() -> Iterator[Fit]:
    yield Fit(
        "erf_near",
        "erf(x) / x - 1, where v = x^2",
        lambda v: mp.erf(mp.sqrt(v)) / mp.sqrt(v) - 1,
        (0, 1),
        lambda v: mp.sqrt(v) / mp.erf(mp.sqrt(v)),
        tolerance=0.5,
    )
    for form, limit in (FLOAT, 4), (DOUBLE, 6):
        yield Fit(
            "erf_far",
            "log2(erfc(v))",
            lambda v: mp.log(mp.erfc(v), 2),
            (1, limit),
            lambda v: mp.erfc(v) * mp.ln2,
            tolerance=0.5,
            center=1,
            formats=(form,),
        )

    def scaled(v: Real) -> Real:
        x = 3 * (1 + v) / (1 - v)
        return (1 + 2 * x) * erfcx(x)

    yield Fit(
        "erfcx_excess",
        "(1 + 2 x) erfcx(x) - 1, where v = (x - 3) / (x + 3)",
        lambda v: scaled(v) - 1,
        (-1, 1),
        lambda v: 1 / scaled(v),
        tolerance=0.5,
    )

    def ratio(w: Real) -> Real:
        return inverse_erf(w) / mp.sqrt(-mp.expm1(-w))

    yield Fit(
        "erfinv_near",
        "erfinv(x) / x - 1, where v = -log(1 - x^2)",
        lambda v: ratio(v) - 1,
        (0, 6),
        lambda v: 1 / ratio(v),
        center=2,
    )
    far = Fit(
        "erfinv_far",
        "erfinv(x) / sqrt(w) - 1, where w = -log(1 - x^2) and v = log(w)",
        lambda v: inverse_erf(mp.exp(v)) / mp.exp(v / 2) - 1,
        (mp.log(6), mp.log(104)),
        lambda _: 1,
        center=3,
    )
    yield far
    beyond_float = (mp.log(104), mp.log(745))
    yield replace(far, name="erfinv_farthest", interval=beyond_float, center=5.5, formats=(DOUBLE,))


def gamma_fits() -> Iterator[Fit]:
    def stirling(v: Real) -> Real:
        x = 1 / mp.sqrt(v)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    yield Fit(
        "lgamma_tail",
        "(lgamma(2 + v) - v digamma(2)) / v^2",
        lambda v: (mp.loggamma(2 + v) - v * mp.digamma(2)) / v**2,
        (-0.5, 0.5),
        lambda v: 4 * v,
        formats=(DOUBLE,),
    )
    yield Fit(
        "stirling_tail",
        "x (lgamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2), where v = 1 / x^2",
        stirling,
        (0, 0.01),
        mp.sqrt,
        tolerance=0.02,
        formats=(DOUBLE,),
    )


def bessel_fits(order: int) -> Iterator[Fit]:
    """The ends of the range; `bessel_pieces` has the middle."""

    def regular_y(v: Real) -> Real:
        x = mp.sqrt(v)
        singular = 2 / mp.pi * (mp.log(x) * mp.besselj(order, x) - order / x)
        return (mp.bessely(order, x) - singular) / x**order

    def hankel(v: Real) -> Real:
        x = 1 / mp.sqrt(v)
        turn = mp.expj((2 * order + 1) * mp.pi / 4 - x)
        return mp.hankel1(order, x) * mp.sqrt(mp.pi * x / 2) * turn

    def near(function: Callable[[int, Real], Real]) -> Function:
        return lambda v: function(order, mp.sqrt(v)) / mp.sqrt(v) ** order

    over_x, square = " / x" * order, "where v = x^2"
    pole = " - 1 / x" * order
    hankel_form = f"where J{order} + i Y{order} = (P + i Q) sqrt(2 / (pi x)) e^(i phase)"
    fits = [
        Fit(f"j{order}_near", f"J{order}(x){over_x}, {square}", near(mp.besselj), (0, 2.25)),
        Fit(
            f"y{order}_near",
            f"(Y{order}(x) - 2 / pi (log(x) J{order}(x){pole})){over_x}, {square}",
            regular_y,
            (0, 2.25 if order else 0.25),
            lambda _: 2,
        ),
        Fit(
            f"hankel{order}_real",
            f"P, {hankel_form} and v = 1 / x^2",
            lambda v: hankel(v).real,
            (0, 1 / 64),
        ),
        Fit(
            f"hankel{order}_imaginary",
            f"x Q, {hankel_form} and v = 1 / x^2",
            lambda v: hankel(v).imag / mp.sqrt(v),
            (0, 1 / 64),
            mp.sqrt,
        ),
        Fit(f"i{order}_near", f"I{order}(x){over_x}, {square}", near(mp.besseli), (0, 25)),
        Fit(
            f"i{order}_far",
            f"I{order}(x) sqrt(x) / e^x, where v = 1 / x",
            lambda v: mp.besseli(order, 1 / v) / mp.sqrt(v) / mp.exp(1 / v),
            (1 / 720, 1 / 5),
            center=0.1,
        ),
    ]
    return (replace(fit, formats=(DOUBLE,)) for fit in fits)


# Where each piece starts, and the number of the zero that it factors out, if any.
BESSEL_PIECES: dict[str, list[tuple[float, int | None]]] = {
    "j0": [(1.5, 1), (4, 2), (7, 3)],
    "j1": [(1.5, None), (2.5, 1), (5.5, 2)],
    "y0": [(0.5, 1), (1.25, None), (2.75, 2), (5.5, 3)],
    "y1": [(1.5, 1), (3.75, 2), (7, 3)],
}
BESSEL_FAR = 8


def wrap(text: str, first: str, rest: str) -> str:
    return textwrap.fill(text, COLUMNS, initial_indent=first, subsequent_indent=rest)


def horner(fit: Fit, form: Format) -> str:
    variable = f"__v - {form.literal(fit.center)}" if fit.center else "__v"
    return f"__horner({', '.join([variable, *map(form.literal, coefficients(fit, form))])})"


def polynomial(fit: Fit) -> Iterator[str]:
    low, high = (mp.nstr(mp.mpf(end), 4) for end in fit.interval)
    yield wrap(f"{fit.meaning}, for v in [{low}, {high}]", "\n// ", "// ")
    for form in fit.formats:
        yield f"__OFFRAMP_MATH {form.name} __{fit.name}({form.name} __v) {{"
        yield wrap(f"return {horner(fit, form)};", " " * 4, " " * 8)
        yield "}"


def bessel_piece(name: str, start: Real, end: Real, zero_number: int | None) -> str:
    """Factoring out a zero keeps the relative error small next to it."""
    order = int(name[1])
    bessel, find_zero = {"j": (mp.besselj, mp.besseljzero), "y": (mp.bessely, mp.besselyzero)}[
        name[0]
    ]
    zero = find_zero(order, zero_number) if zero_number else None
    fit = Fit(
        name,
        "",
        lambda v: bessel(order, v) / (v - zero if zero else 1),
        (start, end),
        center=(start + end) / 2,
    )
    if not zero:
        return horner(fit, DOUBLE)
    head, tail = map(DOUBLE.literal, DOUBLE.split(zero, 2))
    return f"(__v - {head} - {tail}) * {horner(fit, DOUBLE)}".replace("- -", "+ ")


def bessel_pieces(name: str) -> Iterator[str]:
    pieces = BESSEL_PIECES[name]
    ends = [start for start, _ in pieces[1:]] + [BESSEL_FAR]
    yield f"\n// {name.upper()}(v), for v in [{pieces[0][0]}, {BESSEL_FAR}]"
    yield f"__OFFRAMP_MATH double __{name}_middle(double __v) {{"
    for (start, zero_number), end in zip(pieces, ends, strict=True):
        guard = f"if (__v < {end}) " if end < BESSEL_FAR else ""
        yield wrap(
            f"{guard}return {bessel_piece(name, start, end, zero_number)};", " " * 4, " " * 8
        )
    yield "}"


def constants(form: Format) -> Iterator[str]:
    # Each value, and how many numbers it is split into.
    values = {
        "ln2": (mp.ln2, 2),
        "ln10": (mp.ln10, 2),
        "log2_e": (1 / mp.ln2, 2),
        "log2_10": (mp.ln10 / mp.ln2, 1),
        "log10_e": (1 / mp.ln10, 2),
        "log10_2": (mp.ln2 / mp.ln10, 2),
        "two_thirds": (mp.mpf(2) / 3, 2),
        "half_pi": (mp.pi / 2, 3),
        "two_over_pi": (2 / mp.pi, 1),
        "rsqrt_pi": (1 / mp.sqrt(mp.pi), 1),
        "sqrt_half": (mp.sqrt(0.5), 1),
        "rcbrt2": (1 / mp.cbrt(2), 1),
        "rcbrt4": (1 / mp.cbrt(4), 1),
    }
    if form is DOUBLE:
        values["digamma2"] = (mp.digamma(2), 2)
        values["half_log_two_pi"] = (mp.log(2 * mp.pi) / 2, 2)
    yield f"\ntemplate <>\nstruct __constants<{form.name}> {{"
    for name, (value, parts) in values.items():
        for suffix, part in zip(("", "_lo", "_lo2"), form.split(+value, parts), strict=False):
            yield f"    static constexpr {form.name} __{name}{suffix} = {form.literal(part)};"
    yield "};"


def two_over_pi_words() -> Iterator[str]:
    count = TWO_OVER_PI_WORDS
    with mp.workprec(64 * count + 64):
        bits = int(mp.ldexp(2 / mp.pi, 64 * count))
    words = (f"0x{bits >> 64 * i & 2**64 - 1:016x}" for i in reversed(range(count)))
    yield "\n// The bits of 2 / pi after the binary point, 64 at a time."
    yield "__OFFRAMP_MATH unsigned long long __two_over_pi_word(int __index) {"
    yield "    static constexpr unsigned long long __words[] = {"
    yield wrap(", ".join(words) + "};", " " * 8, " " * 8)
    yield "    return __words[__index];\n}"


def header() -> Iterator[str]:
    yield "// Written by crates/offramp-toolchain/generate/math_coefficients.py. Do not edit."
    yield '#pragma once\n\n#include "primitives.h"\n\nnamespace __offramp_math {\n'
    yield "// A name with _lo is what rounding took from the name before it."
    yield "template <class _Fp>\nstruct __constants;"
    yield from constants(FLOAT)
    yield from constants(DOUBLE)
    yield from two_over_pi_words()
    for fit in (
        *exponential_fits(),
        *trigonometric_fits(),
        *error_function_fits(),
        *gamma_fits(),
        *bessel_fits(0),
        *bessel_fits(1),
    ):
        yield from polynomial(fit)
    for name in BESSEL_PIECES:
        yield from bessel_pieces(name)
    yield "\n}  // namespace __offramp_math"


if __name__ == "__main__":
    OUTPUT.write_text("\n".join(header()) + "\n")
