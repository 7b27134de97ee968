package planner

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// arithmetic adds to or scales the cells that one change picks, in exact decimals.
type arithmetic struct {
	op      Op
	operand string
	unit    string          // of a bare operand, if the change named the column by another
	carried decimal.Decimal // how far rounding has put a count's earlier rows above their exact total
}

// Each scaling adds decimal places, and a cell holds only so many digits.
const mostPlaces = 20

// on returns what a cell becomes.
func (a *arithmetic) on(cell string, column *Column) (string, error) {
	if share, assumed := strings.CutPrefix(cell, assumedMark); assumed && column.Form == FormUsage {
		result, err := a.on(share, column)
		return assumedMark + result, err
	}
	if isBandwidthProfile(cell, column) {
		return "", fmt.Errorf("works on the built-in profile %q; set a number of GB/s with = first", cell)
	}
	if numberLength(cell) == 0 && choose(column.Words, cell) >= 0 {
		_, err := a.applied(decimal.Zero, column, false)
		return cell, err
	}
	if column.Form == FormMoment && isDate(cell) {
		return a.onDate(cell)
	}
	isShare := strings.HasSuffix(cell, "%")
	value, err := quantity(cell, column, isShare)
	if err != nil {
		return "", fmt.Errorf("works on %q, which %w", cell, err)
	}
	if value, err = a.applied(value, column, isShare); err != nil {
		return "", err
	}
	return a.write(value, column, isShare)
}

var largestOperand = decimal.NewFromInt(maxFleetAmount)

func (a *arithmetic) applied(value decimal.Decimal, column *Column, isShare bool) (decimal.Decimal, error) {
	if size, _, _ := cutNumber(a.operand); size.Abs().GreaterThan(largestOperand) {
		return value, fmt.Errorf("has a number beyond the limit of %s", Grouped(maxFleetAmount))
	}
	if a.op != Scale {
		step, err := a.step(column, isShare)
		return value.Add(step), err
	}
	factor, ok := parseDecimal(a.operand)
	if !ok || factor.IsNegative() {
		return value, errors.New("must scale by a number such as 1.2")
	}
	return value.Mul(factor).RoundUp(mostPlaces), nil
}

// step is what to add, in the unit that quantity gives.
func (a *arithmetic) step(column *Column, isShare bool) (decimal.Decimal, error) {
	operand, negative := strings.CutPrefix(a.operand, "-")
	operand = column.Tidy(operand, a.unit)
	if column.Form == FormUsage && isShare != strings.HasSuffix(operand, "%") {
		return decimal.Zero, errors.New("adds a share to an amount, or an amount to a share; scale it with *= instead")
	}
	if !isShare && strings.HasSuffix(operand, "%") {
		return decimal.Zero, errors.New("adds a percentage to a plain number; to add 20% of it, scale it with *=1.2")
	}
	step, err := quantity(operand, column, isShare)
	if err != nil {
		return step, fmt.Errorf("adds a value that %w", err)
	}
	if negative {
		return step.Neg(), nil
	}
	return step, nil
}

// quantity reads a cell as an exact number: nanoseconds, a kind's smallest unit, or as written.
func quantity(cell string, column *Column, isShare bool) (decimal.Decimal, error) {
	switch {
	case column.Form == FormSpan || column.Form == FormMoment:
		span, err := ParseSpan(cell)
		return decimal.NewFromInt(int64(span)), err
	case column.dimension != nil && !isShare && !IsNumber(cell):
		amount, err := column.dimension.parse(cell, maxFleetAmount)
		return decimal.NewFromInt(amount), err
	}
	value, ok := parseDecimal(strings.Trim(cell, currencySigns))
	if !ok {
		return value, errNotNumber
	}
	if column.dimension != nil && !isShare {
		return value.Shift(column.dimension.places), nil
	}
	return value, nil
}

func (a *arithmetic) write(value decimal.Decimal, column *Column, isShare bool) (string, error) {
	switch {
	case isShare:
		return value.Shift(2).String() + "%", nil
	case column.Form == FormDecimal:
		return value.String(), nil
	case column.Form == FormSpan || column.Form == FormMoment:
		if value.IsNegative() || value.GreaterThan(decimal.NewFromInt(int64(longestSpan))) {
			return "", errors.New("gives a time below 0 or beyond 100 years")
		}
		return SpanCell(time.Duration(value.Round(0).IntPart())), nil
	case column.Form == FormCount && a.op == Scale:
		owed := value.Sub(a.carried)
		a.carried = owed.Ceil().Sub(owed)
		return owed.Ceil().String(), nil
	case column.dimension == nil:
		return value.Ceil().String(), nil
	}
	value = value.Ceil().Shift(-column.dimension.places)
	if column == Workloads.Column(GPU.Column()) && value.GreaterThan(decimal.NewFromInt(1)) {
		value = value.Ceil() // beyond one device there are no shares
	}
	return value.String(), nil
}

func (a *arithmetic) onDate(cell string) (string, error) {
	date, err := ParseDate(cell, noZone)
	if err != nil || a.op == Scale {
		return "", fmt.Errorf("works on the date %q, which can only be moved with +=", cell)
	}
	step, err := a.step(&Column{Form: FormSpan}, false)
	if err != nil {
		return "", err
	}
	date = date.Add(time.Duration(step.IntPart()))
	if date.Location() == noZone { // it is in the plan's zone, and must stay so
		return date.Format("2006-01-02 15:04:05.999999"), nil
	}
	return date.Format(time.RFC3339Nano), nil
}
