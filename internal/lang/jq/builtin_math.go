package jq

import "math"

func mathBuiltins() table {
	t := table{
		"abs/0":        ofInput(absolute),
		"infinite/0":   fixed(constant(math.Inf(1))),
		"nan/0":        fixed(constant(math.NaN())),
		"isnan/0":      ofFloat(math.IsNaN),
		"isinfinite/0": ofFloat(func(x float64) bool { return math.IsInf(x, 0) }),
		"isfinite/0":   ofFloat(func(x float64) bool { return !math.IsInf(x, 0) }),
		"isnormal/0":   ofFloat(func(x float64) bool { return math.Abs(x) >= 0x1p-1022 && !math.IsInf(x, 0) }),
		"frexp/0":      ofFloat(func(x float64) []any { fraction, power := math.Frexp(x); return []any{fromFloat(fraction), power} }),
		"modf/0":       ofFloat(func(x float64) []any { whole, rest := math.Modf(x); return []any{fromFloat(rest), fromFloat(whole)} }),
		"lgamma_r/0":   ofFloat(func(x float64) []any { value, sign := math.Lgamma(x); return []any{fromFloat(value), sign} }),
		"fma/3":        ofFloats(func(x []float64) float64 { return math.FMA(x[0], x[1], x[2]) }),
	}
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "rint": math.RoundToEven, "nearbyint": math.RoundToEven,
	} {
		t[name+"/0"] = rounding(f)
	}
	for name, f := range map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"fabs": math.Abs, "sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "exp2": math.Exp2, "exp10": exp10, "pow10": exp10,
		"expm1": math.Expm1, "log": math.Log, "log2": math.Log2, "log10": log10, "log1p": math.Log1p, "logb": math.Logb,
		"gamma": logGamma, "lgamma": logGamma, "tgamma": math.Gamma, "erf": math.Erf, "erfc": math.Erfc,
		"j0": math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1, "significand": significand,
	} {
		t[name+"/0"] = ofFloat(func(x float64) any { return fromFloat(f(x)) })
	}
	for name, f := range map[string]func(a, b float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "copysign": math.Copysign, "fmod": math.Mod, "fdim": math.Dim,
		"fmax": ignoringNaN(math.Max), "fmin": ignoringNaN(math.Min), "drem": math.Remainder, "remainder": math.Remainder,
		"nextafter": math.Nextafter, "nexttoward": math.Nextafter, "ldexp": scale, "scalb": scale, "scalbln": scale,
		"jn": func(n, x float64) float64 { return math.Jn(int(n), x) }, "yn": func(n, x float64) float64 { return math.Yn(int(n), x) },
	} {
		t[name+"/2"] = ofFloats(func(x []float64) float64 { return f(x[0], x[1]) })
	}
	return t
}

func needFloat(value any) (float64, error) {
	f, ok := toFloat(value)
	if !ok {
		return 0, badValue(value, "number required")
	}
	return f, nil
}

func ofFloat[T any](f func(float64) T) builtin {
	return ofInput(func(in any) (any, error) {
		x, err := needFloat(in)
		return f(x), err
	})
}

func ofFloats(f func([]float64) float64) builtin {
	apply := func(_ any, args []any) (_ any, err error) {
		floats := make([]float64, len(args))
		for i, arg := range args {
			if floats[i], err = needFloat(arg); err != nil {
				return nil, err
			}
		}
		return fromFloat(f(floats)), nil
	}
	return func(args []*node) *node { return combine(args, apply) }
}

// rounding leaves an integer alone, which may be too long for a float.
func rounding(f func(float64) float64) builtin {
	return ofInput(func(in any) (any, error) {
		in = parsed(in)
		x, err := needFloat(in)
		if isFloat(in) {
			return fromFloat(f(x)), nil
		}
		return in, err
	})
}

func absolute(in any) (any, error) {
	if compare(in, 0) < 0 {
		return negate(in)
	}
	return in, nil
}

func exp10(x float64) float64 { return math.Pow(10, x) }

// log10 is exact for powers of ten, which the library's is not, so that `log10 | floor` counts digits.
func log10(x float64) float64 {
	if power := math.Round(math.Log10(x)); exp10(power) == x {
		return power
	}
	return math.Log10(x)
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

func significand(x float64) float64 {
	fraction, _ := math.Frexp(x)
	return 2 * fraction
}

func scale(x, power float64) float64 { return math.Ldexp(x, int(power)) }

func ignoringNaN(f func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		default:
			return f(a, b)
		}
	}
}
