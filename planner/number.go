package planner

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// numberLength is how many bytes at the start of text spell a decimal number.
func numberLength(text string) int {
	i, digits := 0, 0
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		i++
	}
	for point := false; i < len(text); i++ {
		if isDigit(text[i]) {
			digits++
		} else if text[i] == '.' && !point {
			point = true
		} else {
			break
		}
	}
	if digits == 0 || digits > 40 {
		return 0
	}
	return i + exponentLength(text[i:])
}

// exponentLength takes two digits at most: exact arithmetic on 1e999999999 would not end.
func exponentLength(text string) int {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return 0
	}
	first := 1
	if text[1] == '-' || text[1] == '+' {
		first++
	}
	i := first
	for i < len(text) && i < first+2 && isDigit(text[i]) {
		i++
	}
	if i == first {
		return 0
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsNumber reports whether the cell is a number and nothing else.
func IsNumber(cell string) bool { return cell != "" && numberLength(cell) == len(cell) }

// cutNumber splits a cell into its leading number and the unit after it.
func cutNumber(cell string) (number decimal.Decimal, unit string, ok bool) {
	n := numberLength(cell)
	number, err := decimal.NewFromString(cell[:n])
	return number, strings.TrimSpace(cell[n:]), err == nil
}

// plainInteger is the fast path for the commonest cell: digits alone.
func plainInteger(cell string) (int64, bool) {
	if cell == "" || len(cell) > 15 {
		return 0, false
	}
	var n int64
	for i := range len(cell) {
		if !isDigit(cell[i]) {
			return 0, false
		}
		n = n*10 + int64(cell[i]-'0')
	}
	return n, true
}

// plainDecimal is the like for digits around one point: the cell is digits ÷ scale. Both are exact as floats.
func plainDecimal(cell string) (digits, scale int64, ok bool) {
	if cell == "" || cell == "." || len(cell) > 15 {
		return 0, 0, false
	}
	for i := range len(cell) {
		if c := cell[i]; isDigit(c) {
			digits, scale = digits*10+int64(c-'0'), scale*10
		} else if c == '.' && scale == 0 {
			scale = 1
		} else {
			return 0, 0, false
		}
	}
	return digits, max(1, scale), true
}

// parseDecimal reads a number, a percentage or a factor such as 1.5x, exactly.
func parseDecimal(cell string) (decimal.Decimal, bool) {
	number, unit, ok := cutNumber(cell)
	if unit == "%" {
		return number.Shift(-2), ok
	}
	return number, ok && (unit == "" || unit == "x" || unit == "×")
}

// parseFloat reads what parseDecimal does, to the nearest float.
func parseFloat(cell string) (float64, bool) {
	if digits, scale, ok := plainDecimal(cell); ok {
		return float64(digits) / float64(scale), true
	}
	if IsNumber(cell) {
		value, err := strconv.ParseFloat(cell, 64)
		return value, err == nil
	}
	number, ok := parseDecimal(cell)
	if !ok {
		return 0, false
	}
	value, err := strconv.ParseFloat(number.String(), 64)
	return value, err == nil
}

// Grouped writes a whole number with commas between the thousands.
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
