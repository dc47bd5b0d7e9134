package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// A value is a pflag.Value that validates its input, so that mistakes are reported before any work starts.
type value struct {
	kind string
	set  func(string) error
	show func() string
	// repeatable is set if the flag may be given several times, and each value counts.
	repeatable bool
}

func (v value) Type() string          { return v.kind }
func (v value) Set(text string) error { return v.set(text) }

func (v value) String() string {
	if v.show == nil {
		return ""
	}
	return v.show()
}

// nonEmpty refuses an empty name: an unset shell variable must not pick something else to measure.
func nonEmpty(kind string, target *string, wanted string) value {
	return value{kind: kind, set: func(text string) error {
		if *target = text; text == "" {
			return errors.New("want " + wanted)
		}
		return nil
	}, show: func() string { return *target }}
}

// A valueRange parses a numeric flag, and accepts values from low to high inclusive.
type valueRange[T cmp.Ordered] struct {
	kind      string
	low, high T
	// orZero also allows 0, which turns something off or leaves it to the default.
	orZero bool
	parse  func(string) (T, error)
	format func(T) string
}

func (s valueRange[T]) read(text string) (T, error) {
	var zero T
	x, err := s.parse(text)
	// NaN fails both comparisons.
	if err == nil && (x >= s.low && x <= s.high || s.orZero && x == zero) {
		return x, nil
	}
	alternative := ""
	if s.orZero {
		alternative = ", or 0"
	}
	return zero, fmt.Errorf("want a %s from %s to %s%s", s.kind, s.format(s.low), s.format(s.high), alternative)
}

func (s valueRange[T]) into(target *T) value {
	return value{kind: s.kind, set: func(text string) (err error) {
		*target, err = s.read(text)
		return err
	}, show: func() string { return s.format(*target) }}
}

func (s valueRange[T]) or0() valueRange[T] {
	s.orZero = true
	return s
}

func counts(low, high int) valueRange[int] {
	return valueRange[int]{kind: "count", low: low, high: high, parse: strconv.Atoi, format: strconv.Itoa}
}

func numbers(kind string, low, high float64) valueRange[float64] {
	return valueRange[float64]{
		kind: kind, low: low, high: high,
		parse:  func(text string) (float64, error) { return strconv.ParseFloat(text, 64) },
		format: func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) },
	}
}

var (
	ratios   = numbers("ratio", 0.01, 1000).or0()
	shares   = numbers("share", 0.001, 10)
	percents = valueRange[float64]{kind: "percentage", low: 0.0001, high: 0.5, parse: parsePercent, format: func(share float64) string {
		return strconv.FormatFloat(100*share, 'g', 6, 64) + "%"
	}}
	durations = valueRange[time.Duration]{kind: "duration", low: time.Millisecond, high: 24 * time.Hour,
		parse: time.ParseDuration, format: time.Duration.String}
	sizes = valueRange[uint64]{kind: "size", low: 32 << 20, high: 1 << 40, parse: humanize.ParseBytes, format: humanize.IBytes}
)

// parsePercent requires the % sign, because a bare 0.5 could mean 50%.
func parsePercent(text string) (share float64, err error) {
	number, hasSign := strings.CutSuffix(text, "%")
	if !hasSign {
		return 0, errors.New("no per cent sign")
	}
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return percent / 100, err
}

// takesList reports whether a flag can be repeated to give several values.
func takesList(flag *pflag.Flag) bool {
	own, _ := flag.Value.(value)
	_, isSlice := flag.Value.(pflag.SliceValue)
	return own.repeatable || isSlice
}
