package usage_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

const panelName = "Memory-data-as-joinbyfield-2027-01-04 10_00_00.csv"

func TestEveryFormOfAPanelReadsTheSame(t *testing.T) {
	const formatted = "\"Time\",\"shop/db-0\"\n2027-01-04 00:00:00,512 MiB\n2027-01-04 00:01:00,\n2027-01-04 00:02:00,1.50 GiB\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(formatted, ",", "\t"))
	for form, text := range map[string]string{
		"formatted": formatted, "for Excel": "\ufeffsep=,\r\n" + formatted, "UTF-16": utf16,
		"raw":      "\"Time\",\"{namespace=\"\"shop\"\", pod=\"\"db-0\"\"}\"\n1799020800000,536870912\n1799020860000,NaN\n1799020920000,1610612736\n",
		"old":      "Series;Time;Value\nshop db;2027-01-04T01:00:00+01:00;536870912\nshop db;2027-01-04T01:01:00+01:00;null\nshop db;2027-01-04T01:02:00+01:00;1610612736\n",
		"table":    "Time,Namespace,Pod,Value\n1799020920000,shop,db-0,1610612736\n1799020920000,test,db-0,1\n1799020800000,shop,db-0,536870912\n",
		"German":   "Time;shop.db (GiB)\n04.01.2027 00:00;0,5\n04.01.2027 00:01;0,5\n04.01.2027 00:02;1,5\n",
		"SI":       "Time,shop.db used,shop.db limit\n2027-01-04 00:00,536.9 MB,4 GB\n2027-01-04 00:02,1.611 GB,4 GB\n",
		"unjoined": "Time,web,Time,shop.db\n1799020800000,1 GiB,1799020800000,512 MiB\n1799020860000,1 GiB,1799020920000,1536 MiB\n",
	} {
		t.Run(form, func(t *testing.T) {
			o := add(t, bookOf(t, twoHosts, shop), nil, file(panelName, text))
			if o.uses("shop.db", planner.Memory, 60, 512, 512, 1536); o.Plan.Settings.Start.Unix() != monday {
				t.Errorf("the plan starts at %v", o.Plan.Settings.Start)
			}
		})
	}
}

func TestOverlappingColumnsAreNeverSummed(t *testing.T) {
	base := bookOf(t, twoHosts)
	panel := file(panelName, "Time,RAM Total,RAM Used,RAM Cache + Buffer,Uptime\n1799020800000,64 GiB,8 GiB,2 GiB,3 days\n1799020860000,64 GiB,10 GiB,2 GiB,3 days\n")
	refused(t, "name it in the of option", base, nil, panel)
	refused(t, `row 2, column Uptime: "3 days" is not a number`, base, answers{"of": "b"}, panel)
	o := add(t, base, answers{"of": "b", "values": "Uptime=skip"}, panel)
	o.uses("use on b", planner.Memory, 60, 8192, 10240)
	o.Says("Skipped 2 series (by its name, or its file's, it is no use", "Matched 1 of 4 series")
	refused(t, `"b apps" and "b slab" both give the memory of host b`, base, nil, file(panelName, "Time,b apps,b slab\n1799020800000,1 GiB,2 GiB\n"))
}

func TestTimesWithoutAZone(t *testing.T) {
	base := bookOf(t, twoHosts, shop, "settings: name,value; start,2026-10-24T23:00Z")
	// In Paris the clocks went back at 03:00.
	panel := file("cpu cores.csv", "Time,shop.db\n2026-10-25 01:00:00,0.1\n2026-10-25 02:00:00,0.2\n2026-10-25 02:00:00,0.3\n2026-10-25 03:00:00,0.4\n")
	add(t, base, answers{"time-zone": "Europe/Paris"}, panel).uses("shop.db", planner.CPU, 3600, 100, 200, 300, 400)
	refused(t, "if the clocks went back, set the time-zone option", base, nil, panel)
	refused(t, "is not a time zone", base, answers{"time-zone": "Paris"}, panel)
	panel = file("cpu cores.csv", "Time,shop.db\n2026-10-24 23:00:00,0.1\n2026-10-25 00:00:00,0.2\n")
	add(t, base, nil, panel).Says("times without a zone, which were read in UTC")
	add(t, base, answers{"time-zone": "+01:00"}, panel).uses("shop.db", planner.CPU, 3600, 200)
}

func TestBadPanels(t *testing.T) {
	for want, text := range map[string]string{
		"has no Time column":                    "a,b\n1,2\n",
		`row 3, column Time: "soon" is not a`:   "Time,web\n1799020800000,1\nsoon,2\n",
		"could have the day or the month first": "Time,web\n01/02/2027 10:00,1\n",
		"same sort of unit":                     "Time,web\n1799020800000,1 GiB\n1799020860000,5%\n",
		"it has no value that is known":         "Time,web\n1799020800000,\n",
		"is written as network":                 "Time,web memory\n1799020800000,1 MB/s\n",
	} {
		refused(t, want, bookOf(t, twoHosts, shop), nil, file(panelName, text))
	}
}

func TestFormatsAreToldFromTheirFiles(t *testing.T) {
	for want, f := range map[string]csvio.File{
		"prometheus": reply("x", 60, web1+": 1"), "grafana": file("x.csv", "\"Time\",\"web\"\n"), "csv": file("curves.csv", "\"Time\",\"web\"\n"),
	} {
		if got := importer.Detect([]csvio.File{f}).Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
