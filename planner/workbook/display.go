package workbook

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// meaning is what a cell's number format says that its number is.
type meaning int

const (
	plain meaning = iota
	percentage
	date
	clock   // a time of day, or a date of which only that is shown
	elapsed // a length of time
)

// display is the part of a number format that changes what a number means. Rounding does not.
type display struct {
	meaning
	unit string // shown after the number, as by 0 "GB"
}

var (
	// literal matches what a format code shows as it is, and its colours, locales and padding.
	literal     = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
	elapsedCode = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	// unitCode matches a number and then a unit. A comma after the digits would scale the number.
	unitCode = regexp.MustCompile(`^(?:General|[#0,.]*[#0])((?:"[^"]*"|\\.|[ x])+)$`)
	unitText = regexp.MustCompile(`^[\pL%][\pL/]*$`)
	unquoter = strings.NewReplacer(`"`, "", `\`, "")
)

func displaysOf(file *excelize.File) []display {
	styles := file.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	custom := map[int]display{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = customDisplay(format.FormatCode)
		}
	}
	displays := make([]display, len(styles.CellXfs.Xf))
	for i, style := range styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			var isCustom bool
			if displays[i], isCustom = custom[*style.NumFmtID]; !isCustom {
				displays[i].meaning = builtInMeaning(*style.NumFmtID)
			}
		}
	}
	return displays
}

// builtInMeaning follows ECMA-376 part 1, 18.8.30, with its East Asian formats.
func builtInMeaning(id int) meaning {
	switch {
	case id == 9, id == 10:
		return percentage
	case id == 46:
		return elapsed
	case 18 <= id && id <= 21, id == 45, id == 47, id == 32, id == 33:
		return clock
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return date
	}
	return plain
}

func customDisplay(code string) display {
	positive, _, _ := strings.Cut(code, ";")
	if m := unitCode.FindStringSubmatch(positive); m != nil {
		if unit := strings.TrimSpace(unquoter.Replace(m[1])); unitText.MatchString(unit) {
			return display{unit: unit}
		}
	}
	switch bare := strings.ToLower(literal.ReplaceAllString(positive, "")); {
	case elapsedCode.MatchString(positive):
		return display{meaning: elapsed}
	case strings.Contains(bare, "%"):
		return display{meaning: percentage}
	case strings.ContainsAny(bare, "yd"):
		return display{meaning: date}
	case strings.ContainsAny(bare, "hs"):
		return display{meaning: clock}
	}
	return display{}
}

// A time of day with more days than this in it is a date: from 1927 on.
const firstDate = 10_000

// text writes a stored number as what it means.
func (d display) text(n float64, from1904 bool) string {
	switch {
	case d.meaning == percentage:
		return decimal(100*n) + "%"
	case d.meaning == plain && d.unit != "":
		return decimal(n) + " " + d.unit
	case d.meaning == plain, n < 0, n > 3e6:
		return decimal(n)
	case d.meaning == elapsed, d.meaning == clock && n < firstDate, n < 1:
		return clockText(n)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	days, part := math.Modf(n)
	return strings.TrimSuffix(epoch.AddDate(0, 0, int(days)).Add(duration(part)).Format("2006-01-02 15:04:05.999"), " 00:00:00")
}

// duration rounds to the millisecond, below which a spreadsheet's times are noise.
func duration(days float64) time.Duration {
	return time.Duration(math.Round(days*86400e3)) * time.Millisecond
}

func clockText(days float64) string {
	whole, part := math.Modf(days)
	rest := duration(part)
	return strconv.Itoa(24*int(whole)+int(rest.Hours())) + time.Time{}.Add(rest).Format(":04:05.999")
}

// decimal writes the 15 figures that a spreadsheet keeps, so that 0.1+0.2 is 0.3.
func decimal(n float64) string {
	if text := strconv.FormatFloat(n, 'f', -1, 64); len(text) <= 15 {
		return text
	}
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64)
}
