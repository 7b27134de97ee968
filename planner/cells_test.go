package planner

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAmountsAreReadInAnyUnit(t *testing.T) {
	for k, cells := range map[Kind]map[string]int64{
		CPU: {"4000": 4000, "4000.0": 4000, "4e3": 4000, "500m": 500, "4 cores": 4000, "0.5 vCPU": 500, ".5 Cores": 500, "0.0001 cores": 1, "0 cores": 0},
		Memory: {
			"512": 512, "512Mi": 512, "64Gi": 65536, "64 GiB": 65536, "64 GB": 65536, "1.5gb": 1536, "1Ti": 1 << 20,
			"1G": 954, "500M": 477, "2048Ki": 2, "1073741824 bytes": 1024,
		},
		Network: {"1000": 1000, "10 Gbps": 10000, "25GbE": 25000, "100 MB/s": 800, "100 Mb/s": 100, "1 GBps": 8000},
		GPU:     {"2": 2000, "0.25": 250, "0.001": 1, "250m": 250, "1.000": 1000},
	} {
		for cell, want := range cells {
			t.Run(fmt.Sprintf("%s of %v is %d", cell, k, want), func(t *testing.T) {
				same(t, plan(t, "workloads: name,"+k.Column()+"; w,"+cell).Workloads[0].Request[k], want)
			})
		}
	}
}

func TestLengthsOfTime(t *testing.T) {
	for cell, want := range map[string]time.Duration{
		"90": 90 * time.Second, "0.25": 250 * time.Millisecond, "1e3": 1000 * time.Second, "250ms": 250 * time.Millisecond,
		"5m": 5 * time.Minute, "1h30m": 90 * time.Minute, "1H 30M": 90 * time.Minute, "1.5 hours": 90 * time.Minute, ".5h": 30 * time.Minute,
		"7d": Week, "2w": 2 * Week, "1:30": 90 * time.Minute, "36:00:05": 36*time.Hour + 5*time.Second,
	} {
		t.Run(fmt.Sprintf("%s is %v", cell, want), func(t *testing.T) {
			same(t, plan(t, "workloads: name,duration; w,"+cell).Workloads[0].Duration, want)
		})
	}
}

func TestDatesInEverySpelling(t *testing.T) {
	start := time.Date(2027, 3, 24, 0, 0, 0, 0, time.UTC)
	for want, cells := range map[time.Duration]texts{
		Day: {"2027-03-25", "2027/3/25", "25.03.2027", "25/03/2027", "3/25/27", "25 Mar 2027", "25-MAR-27", "March 25, 2027", "Thursday, March 25, 2027"},
		44 * time.Hour: {
			"2027-03-25 20:00", "2027-03-25T20:00:00Z", "2027-03-25t20:00:00.000z", "2027-03-25 20:00:00 UTC", "2027-03-25T22:00:00+02:00",
			"2027-03-25 15:00 -0500", "2027-03-25 21:00:00+01", "3/25/2027 8:00 PM", "3/25/2027, 8:00:00\u202fpm", "Thu, 25 Mar 2027 20:00:00 GMT",
			"1806004800", "1806004800000",
		},
		-Day:      {"2027-03-23"},
		11 * Day:  {"4/4/2027"},
		342 * Day: {"2028-02-29 0:00"},
	} {
		for _, cell := range cells {
			if got, err := parseMoment(cell, start); got != want || err != nil {
				t.Errorf("%s is %v (%v), want %v", cell, got, err, want)
			}
		}
	}
}

func TestDatesCountFromTheStartOfThePlan(t *testing.T) {
	const h = time.Hour
	for name, c := range map[string]struct {
		other, a, b string
		want        []time.Duration
	}{
		"the earliest date is time 0":                   {oneHost, "2027-03-06", "2027-03-05 20:00", []time.Duration{4 * h, 0}},
		"the earliest date may be in another table":     {"events: time,hosts; 2027-03-05,h", "2027-03-06", "1h", []time.Duration{Day, h}},
		"the setting anchors it":                        {"settings: name,value; start,2027-03-01", "2027-03-06", "90", []time.Duration{5 * Day, 90 * time.Second}},
		"what began before the start is due at once":    {"settings: name,value; start,2027-03-07", "2027-03-06", "2027-03-08", []time.Duration{0, Day}},
		"a date without a zone is in that of the start": {"settings: name,value; start,2027-03-05T00:00+02:00", "2027-03-05 01:00", "2027-03-05 01:00Z", []time.Duration{h, 3 * h}},
		"or else in that of the earliest date with one": {oneHost, "2027-03-05 10:00", "2027-03-05 11:00+02:00", []time.Duration{0, h}},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, c.other, "workloads: name,start; a,"+c.a+"; b,"+c.b)
			same(t, []time.Duration{p.Workloads[0].Start, p.Workloads[1].Start}, c.want)
		})
	}
}

func TestRatiosAreExactDecimals(t *testing.T) {
	for cell, want := range map[string]string{"1.15": "1.15", "115%": "1.15", "115 %": "1.15", "2x": "2", "1.5e0": "1.5"} {
		same(t, plan(t, "pools: name,cpu_ratio; default,"+cell).Pools[0].Ratio[CPU].String(), want)
	}
}

func TestUsageIsAShareOrAnAmount(t *testing.T) {
	for cell, want := range map[string]float64{"": 2000, "35%": 700, "150%": 3000, "350": 350, "350.5": 350.5, "1.5 cores": 1500, "0": 0} {
		same(t, plan(t, "workloads: name,cpu_millicore,cpu_usage; w,2000,"+cell).Workloads[0].Use(CPU), want)
	}
	same(t, plan(t, "workloads: name,gpus,gpu_usage; w,2,0.5").Workloads[0].Use(GPU), 500)
}

func TestMemoryLimitIsAFlagOrAnAmount(t *testing.T) {
	for cell, want := range map[string]int64{"": Unlimited, "no": Unlimited, "FALSE": Unlimited, "yes": 256, "True": 256, "512Mi": 512, "1Gi": 1024} {
		same(t, plan(t, "workloads: name,memory_mib,memory_limit; w,256,"+cell).Workloads[0].MemoryLimit, want)
	}
}

func TestHeadersNameAColumnAndItsUnit(t *testing.T) {
	for _, c := range []struct {
		schema                   *Schema
		header, column, cell, is string
	}{
		{Hosts, "CPU Millicore", "cpu_millicore", "4", "4"},
		{Hosts, "cpu_cores", "cpu_millicore", "4", "4000"},
		{Hosts, "vCPUs", "cpu_millicore", "4", "4000"},
		{Hosts, "Memory (GiB)", "memory_mib", "64", "65536"},
		{Hosts, "Memory (GiB)", "memory_mib", "512Mi", "512"},
		{Hosts, "MemoryGB", "memory_mib", "1", "1024"},
		{Hosts, "RAM in TB", "memory_mib", "1", "1048576"},
		{Hosts, "GPU memory [GB]", "gpu_memory_mib", "80", "81920"},
		{Hosts, "NETWORK_MBPS", "network_mbps", "100", "100"},
		{Hosts, "Network (MBps)", "network_mbps", "100", "800"},
		{Hosts, "network_gbps", "network_mbps", "10", "10000"},
		{Hosts, "Hostname", "name", "4", "4"},
		{Workloads, "cpu usage (%)", "cpu_usage", "35", "35%"},
		{Workloads, "cpu_usage_cores", "cpu_usage", "0.35", "350"},
		{Workloads, "gpu_milli", "gpus", "250", "0.25"},
		{Workloads, "Duration (min)", "duration", "5", "5min"},
		{Workloads, "TIER", "tier", "Online Critical", "online-critical"},
		{Pools, "Guaranteed CPU (cores)", "guaranteed_cpu_millicore", "8", "8000"},
		{Curves, "timestamp_ms", "time", "1806004800500", "1806004800.5"},
		{Curves, "time_ms", "time", "500", "500ms"},
	} {
		t.Run(c.header, func(t *testing.T) {
			h := c.schema.Heading(c.header)
			if h.Column == nil || h.Err != nil || h.Ambiguous() {
				t.Fatalf("got %+v", h)
			}
			same(t, texts{h.Column.Name, h.Column.Tidy(c.cell, h.Unit)}, texts{c.column, c.is})
		})
	}
}

func TestEveryColumnIsFoundByItsNameAndAliases(t *testing.T) {
	for _, schema := range Schemas {
		for _, column := range schema.Columns {
			for _, header := range append(texts{column.Name}, column.Aliases...) {
				if h := schema.Heading(header); h.Column != column || h.Unit != "" || h.Ambiguous() {
					t.Errorf("%s of %s is read as %+v", header, schema.Name, h)
				}
			}
		}
	}
}

func TestANearlyKnownHeaderGetsAHint(t *testing.T) {
	for header, want := range map[string]string{
		"replcas": "replicas", "memory_gigabytes": "memory_mib", "CPU requested": "cpu_millicore", "cpu %": "cpu_millicore",
		"cpu_usage_avg": "cpu_usage", "owner": "", "ticket": "", "notes": "", "product owner": "",
	} {
		same(t, Workloads.LikelyMeant(header), want)
	}
}

func TestWrittenCellsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := time.Duration(rapid.Int64Range(0, int64(longestSpan)).Draw(t, "span"))
		if got, err := parseMoment(SpanCell(length), time.Time{}); got != length {
			t.Errorf("%s reads as %v (%v)", SpanCell(length), got, err)
		}
		k, n := rapid.SampledFrom(Kinds[:]).Draw(t, "kind"), rapid.Int64Range(0, maxFleetAmount).Draw(t, "amount")
		if got, err := dimensions[k].parse(k.Cell(n), maxFleetAmount); got != n {
			t.Errorf("%s reads as %d (%v)", k.Cell(n), got, err)
		}
	})
}

func TestGroupedMarksThousands(t *testing.T) {
	same(t, texts{Grouped(0), Grouped(999), Grouped(1000), Grouped(-100), Grouped(-1234567)}, texts{"0", "999", "1,000", "-100", "-1,234,567"})
}
