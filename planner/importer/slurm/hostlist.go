package slurm

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"headroom/planner"
)

const longestName = 255

var (
	errNotList = errors.New("is not a list of nodes like n[001-003,7],gpu1")
	errTooMany = fmt.Errorf("names more than the limit of %s nodes", planner.Grouped(planner.MaxHosts))
)

// expandHosts writes out a list such as n[001-003,7],rack[0-1]_b[0-3].
func expandHosts(list string) ([]string, error) {
	var all []string
	for list != "" {
		names := []string{""}
		for list != "" && list[0] != ',' {
			var endings []string
			if list[0] == '[' {
				ranges, rest, closed := strings.Cut(list[1:], "]")
				if !closed {
					return nil, errNotList
				}
				var err error
				if endings, err = expandRanges(ranges, (planner.MaxHosts-len(all))/len(names)); err != nil {
					return nil, err
				}
				list = rest
			} else {
				end := strings.IndexAny(list, "[,")
				if end < 0 {
					end = len(list)
				}
				if endings, list = []string{list[:end]}, list[end:]; strings.ContainsAny(endings[0], "]| +") {
					return nil, errNotList
				}
			}
			if len(names[0])+len(endings[0]) > longestName {
				return nil, errNotList
			}
			names = joinEach(names, endings)
		}
		if names[0] != "" {
			all = append(all, names...)
		}
		if len(all) > planner.MaxHosts {
			return nil, errTooMany
		}
		list = strings.TrimPrefix(list, ",")
	}
	return all, nil
}

func joinEach(starts, endings []string) []string {
	joined := make([]string, 0, len(starts)*len(endings))
	for _, start := range starts {
		for _, ending := range endings {
			joined = append(joined, start+ending)
		}
	}
	return joined
}

// expandRanges writes out 001-003,7 or, as job arrays may have it, 1-9:2. It keeps the zeros in front.
func expandRanges(ranges string, most int) ([]string, error) {
	var numbers []string
	for part := range strings.SplitSeq(ranges, ",") {
		part, by, stepped := strings.Cut(part, ":")
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		if !stepped {
			by = "1"
		}
		first, errFirst := strconv.ParseUint(from, 10, 60)
		last, errLast := strconv.ParseUint(to, 10, 60)
		step, errStep := strconv.ParseUint(by, 10, 60)
		if errFirst != nil || errLast != nil || errStep != nil || last < first || step == 0 || len(from) > 20 {
			return nil, errNotList
		}
		if (last-first)/step >= uint64(max(0, most-len(numbers))) {
			return nil, errTooMany
		}
		for n := first; n <= last; n += step {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers, nil
}

// expand is [expandHosts] within one limit for all the files.
func (c *cluster) expand(at place, column, list string) []string {
	if c.namesLeft < 0 {
		return nil
	}
	names := parsed(c, at, column, list, expandHosts)
	c.spend(at, len(names))
	return names
}

func (c *cluster) spend(at place, names int) {
	if c.namesLeft -= names; c.namesLeft < 0 && c.namesLeft+names >= 0 {
		c.refuse(at, "", "", "takes the files past the limit of %s nodes and array tasks named; export a shorter period", planner.Grouped(planner.MaxReplicas))
	}
}
