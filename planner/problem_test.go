package planner

import (
	"fmt"
	"strings"
	"testing"
)

func TestABadCellIsNamedWithWhatWouldBeRight(t *testing.T) {
	needs := map[string][2]string{ // the other columns and cells of a sound row
		"hosts": {"name,cpu_millicore,memory_mib", "h,1,1"}, "pools": {"name", "default"}, "quotas": {"product", "p"},
		"workloads": {"name", "w"}, "events": {"time,hosts", "2h,h"}, "curves": {"curve,time,value", "c,0,1"},
		"sensitivity": {"name,membw_gbps,speed", "s,0,1"},
	}
	for _, c := range [][4]string{
		{"hosts", "cpu_millicore", "0", "must be above 0"},
		{"hosts", "cpu_millicore", "0.5", "is not a whole number of millicores"},
		{"hosts", "memory_mib", "-1", "is negative"},
		{"hosts", "memory_mib", "64 cores", "is not an amount; write it like 8192, 512Mi"},
		{"hosts", "memory_mib", "1e30", "is above the limit"},
		{"hosts", "count", "1.5", "is not a whole number"},
		{"hosts", "count", "-1", "is outside the limits"},
		{"hosts", "count", "200001", "is outside the limits; write a whole number from 0 to 200,000"},
		{"hosts", "gpus", "65", "is outside the limits; write a whole number from 0 to 64"},
		{"hosts", "gpus", "0.5", "is not a whole number"},
		{"hosts", "speed", "0", "is out of range"},
		{"hosts", "speed", "NaN", "is not a number"},
		{"hosts", "state", "down", "is not one of active, decommissioning"},
		{"hosts", "labels", "ssd", "is not key=value pairs"},
		{"hosts", "labels", "a=b;c=d", "splits its pairs by ';'"},
		{"hosts", "idle_watts", "100", "is above max_watts"},
		{"pools", "cpu_ratio", "0.9", "is out of range; write a number from 1"},
		{"pools", "evict_above", "80", "is out of range"},
		{"pools", "guaranteed_cpu_millicore", "4001", "is more than the pool's hosts have; it can be at most 4000"},
		{"pools", "policy", "best", "is not one of auto, first-fit"},
		{"quotas", "gpus", "lots", "is not an amount"},
		{"workloads", "replicas", "5000001", "is outside the limits; write a whole number from 0 to 5,000,000"},
		{"workloads", "gpus", "1.5", "is neither a share of one device"},
		{"workloads", "gpus", "0.0005", "has more than 3 decimal places"},
		{"workloads", "gpu_models", "T4;A10", "is not a list split by |"},
		{"workloads", "gpu_usage", "0.5", "is given for a workload without a GPU"},
		{"workloads", "cpu_usage", "0.35", "could be a share or an amount"},
		{"workloads", "memory_limit", "1", "could be a yes, a no or an amount"},
		{"workloads", "sla_target", "99.9", "is out of range"},
		{"workloads", "max_slowdown", "0.9", "is out of range"},
		{"workloads", "max_per_host", "0", "is outside the limits"},
		{"workloads", "burstable", "maybe", "is not yes or no"},
		{"workloads", "pool", "defualt", `is not the name of a pool in the hosts or pools table; did you mean "default"?`},
		{"workloads", "curve", "c", "is not the name of a curve in the curves table"},
		{"workloads", "sensitivity", "s", "is not the name of a curve in the sensitivity table"},
		{"workloads", "host", "h|g", `names "g", which is not a host`},
		{"workloads", "after", "v", `names "v", which is not a workload`},
		{"workloads", "after", "w", "makes a cycle, so none of these can start: w after w"},
		{"workloads", "start", "-5", "is not a time"},
		{"workloads", "start", "2027-02-30", "is not a time"},
		{"workloads", "start", "5/3/2027", "could have the day or the month first"},
		{"workloads", "start", "1827d", "takes the replay beyond the limit of 5 years"},
		{"workloads", "duration", "6M", "could be minutes or months"},
		{"workloads", "duration", "1h30", "is not a length of time"},
		{"workloads", "duration", "9999w", "is beyond the limit of 100 years"},
		{"workloads", "every", "0", "must be above 0"},
		{"workloads", "every", "1d", "is given for a service"},
		{"workloads", "deadline", "1d", "is given for a service"},
		{"events", "until", "1h", "is before the event's time"},
		{"events", "hosts", "g", "is not a host, a row of hosts, or a selector"},
		{"events", "hosts", "zone=z", "matches no host"},
		{"curves", "value", "-1", "is out of range"},
		{"curves", "repeat", "0", "must be above 0"},
		{"sensitivity", "from", "critical", "is not one of all, online, offline"},
	} {
		name, column, cell, want := c[0], c[1], c[2], c[3]
		t.Run(fmt.Sprintf("%s %s %s", column, cell, want), func(t *testing.T) {
			bad := table(name+": "+needs[name][0]+"; "+needs[name][1]).WithCells(column, map[int]string{0: cell})
			_, err := book().With(bad).Plan()
			says(t, err, fmt.Sprintf("%s.csv, row 2, column %s: %q %s", name, column, cell, want))
		})
	}
}

type oneMessage map[string]struct {
	tables texts
	want   string
}

func (cases oneMessage) areRefused(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := book(c.tables...).Plan()
			says(t, err, c.want)
		})
	}
}

const twoPools = "hosts: name,pool,cpu_millicore,memory_mib,gpus; a,games,1,1,0; b,ml,1,1,2"

func TestContradictionsAreRefused(t *testing.T) {
	oneMessage{
		"a required column is missing":        {texts{"hosts: name,cpu_millicore; a,1; b,1"}, "hosts.csv, column memory_mib: is missing"},
		"a required cell is blank":            {texts{"hosts: name,cpu_millicore,memory_mib; a,1,"}, "row 2, column memory_mib: is blank"},
		"two hosts share a name":              {texts{oneHost + "; h,1,1"}, `row 3, column name: "h" is already the name of row 2`},
		"two pools share a name":              {texts{"pools: name; default; default"}, "is already the name of row 2"},
		"two workloads share a name":          {texts{"workloads: name; w; w"}, "is already the name of row 2"},
		"a row is named like a numbered host": {texts{racks + "; a-2,1,1,1,,"}, `"a-2" is also the name of a host of row 2`},
		"only some hosts of a pool give network": {
			texts{"hosts: name,cpu_millicore,memory_mib,network_mbps; a,1,1,10; b,1,1,"}, "row 3, column network_mbps: gives no network"},
		"a host retires before delivery":  {texts{"hosts: name,cpu_millicore,memory_mib,from,until; a,1,1,2d,1d"}, "is before the host's delivery"},
		"a workload has end and duration": {texts{"workloads: name,end,duration; w,1h,1h"}, "is given beside a duration"},
		"a service ends before it starts": {texts{"workloads: name,start,end; w,2h,1h"}, "is before the start"},
		"a task autoscales":               {texts{"curves: time,c; 0,1", "workloads: name,duration,replicas_curve; w,1h,c"}, "only a service scales"},
		"a workload names no pool of two": {texts{twoPools, "workloads: name; w"}, "name one of games, ml"},
		"a host is in another pool":       {texts{twoPools, "workloads: name,pool,host; w,ml,a"}, `which is in pool "games"`},
		"a host has too few GPUs":         {texts{twoPools, "workloads: name,pool,host,gpus; w,ml,b,4"}, "which has 2 GPUs; a replica needs 4"},
		"workloads have no hosts":         {texts{"hosts: name", "workloads: name; v; w"}, "there are no hosts"},
		"a cycle names its members alone": {texts{"workloads: name,duration,after; tail,1,a; a,1,c; b,1,a; c,1,b"}, ": a after c after b after a"},
		"a service follows a repeating chain": {
			texts{"workloads: name,duration,every,after; a,1,1h,; b,1,,a; s,,,b"}, `row 4, column after: "b" names "b", which repeats`},
		"a chain has two periods":             {texts{"workloads: name,duration,every,after; a,1,1h,; b,1,2h,; c,1,,a|b"}, "two periods in one chain, 1h and 2h"},
		"a curve has two periods":             {texts{"curves: curve,time,value,repeat; c,0,1,1d; c,1,1,2d"}, "a curve has one period"},
		"a time has two values":               {texts{"curves: curve,time,value; c,1h,1; c,60m,2"}, "is also the time of row 2"},
		"a pressure has two speeds":           {texts{"sensitivity: name,membw_gbps,speed; s,1,1; s,1,0.5"}, "already has another speed"},
		"a setting is unknown":                {texts{"settings: name,value; horizen,1d"}, "is not a setting; there are horizon"},
		"a setting is given twice":            {texts{"settings: name,value; seed,1; Seed,2"}, "is already set in row 2"},
		"the start is not a date":             {texts{"settings: name,value; start,5"}, "is not a date"},
		"a cell of a wide curve is no number": {texts{"curves: time,web; 0,1; 1,n/a"}, `row 3, column web: "n/a" is not a number`},
	}.areRefused(t)
}

func TestOneMistakeIsOneProblem(t *testing.T) {
	const onHosts, outage = "workloads: name,pool,host; w,default,a-3", "events: time,hosts; 0,a-2"
	oneMessage{
		"a bad count, for the hosts that it would make": {texts{"hosts: name,count,cpu_millicore,memory_mib; a,three,1,1", onHosts, outage}, "column count"},
		"hosts without names, for those who name them":  {texts{"hosts: cpu_millicore,memory_mib; 1,1", onHosts, outage}, "column name: is missing"},
		"bad labels, for a selector":                    {texts{"hosts: name,cpu_millicore,memory_mib,labels; a,1,1,disk:ssd", "events: time,hosts; 0,disk=ssd"}, "column labels"},
		"bad GPUs, for a replica on them":               {texts{"hosts: name,cpu_millicore,memory_mib,gpus; a,1,1,two", "workloads: name,gpus,host; w,1,a"}, "column gpus"},
		"a bad capacity, for the guarantee":             {texts{"hosts: name,cpu_millicore,memory_mib; a,x,1", "pools: name,guaranteed_cpu_millicore; default,5"}, "column cpu_millicore"},
		"pools without names, for the guarantee":        {texts{"pools: guaranteed_cpu_millicore; 5"}, "column name: is missing"},
		"bad max_watts, for idle_watts":                 {texts{"hosts: name,cpu_millicore,memory_mib,idle_watts,max_watts; a,1,1,100,x"}, "column max_watts"},
		"a bad duration, for every and after":           {texts{"workloads: name,duration,every,after; a,1,1h,; b,x,1h,a"}, "column duration"},
		"a service that repeats, for its follower":      {texts{"workloads: name,end,every,after; a,1h,1h,; b,,,a"}, "column every"},
		"workloads without names, for after":            {texts{"workloads: after; a"}, "column name: is missing"},
		"a bad time, for the point at 0":                {texts{"curves: curve,time,value; c,0,1; c,x,2"}, "column time"},
		"a repeated time, for each wide curve":          {texts{"curves: time,a,b; 0,1,1; 0,2,2"}, "column time"},
		"settings without names, for each row":          {texts{"settings: value; 1; 2"}, "column name: is missing"},
		"a far start, for the runs until then":          {texts{"workloads: name,start,duration,every; a,2000d,1,; b,0,1,10"}, "limit of 5 years"},
	}.areRefused(t)
	t.Run("no hosts table, for all that needs it", func(t *testing.T) {
		_, err := NewBook(table(onHosts+"; v,,"), table(outage)).Plan()
		says(t, err, "hosts.csv: is missing")
	})
}

// Expanding any of these would take far longer than the test may run.
func TestLimitsAreRefusedBeforeAnythingIsExpanded(t *testing.T) {
	const fiveYears = "settings: name,value; horizon,1825d"
	oneMessage{
		"hosts over several rows":    {texts{"hosts: name,count,cpu_millicore,memory_mib; a,200000,1,1; b,1,1,1"}, "adds up to 200,001 hosts; the limit is 200,000"},
		"replicas over several rows": {texts{"workloads: name,replicas; a,5000000; b,1"}, "limit of 5,000,000 replicas"},
		"replicas by repeating":      {texts{fiveYears, "workloads: name,replicas,duration,every; a,5000000,1,1us"}, "limit of 5,000,000 replicas"},
		"replicas by autoscaling":    {texts{"curves: time,c; 0,1000000", "workloads: name,replicas,replicas_curve; a,5000000,c"}, "limit of 5,000,000 replicas"},
		"runs without replicas":      {texts{fiveYears, "workloads: name,replicas,duration,every; a,0,1,1us; b,0,1,1us"}, "limit of 10,000,000 runs"},
		"a list of hosts":            {texts{"workloads: name,host; a," + strings.Repeat("|", MaxReplicas)}, "limit of 5,000,000 replicas"},
		"curve points by repeating":  {texts{fiveYears, "curves: curve,time,value,repeat; c,0,1,2ms; c,1ms,2,"}, "limit of 100,000,000 curve points"},
		"the horizon":                {texts{"settings: name,value; horizon,1828d"}, "limit of 5 years"},
	}.areRefused(t)
	t.Run("a plan at the limits passes", func(t *testing.T) {
		p := plan(t, fiveYears, "hosts: name,count,cpu_millicore,memory_mib,gpus; a,200000,1,1,64", "workloads: name,replicas; a,5000000")
		same(t, []int{p.Hosts, p.Replicas}, []int{MaxHosts, MaxReplicas})
	})
}

func TestAllProblemsAreReportedTogetherInOrder(t *testing.T) {
	_, err := book("settings: name,value; seed,x", "workloads: name,tier,replicas; a,gold,1; b,online,many", oneHost+"; g,4 GB,").Plan()
	says(t, err, `hosts.csv, row 3, column cpu_millicore: "4 GB"`, "hosts.csv, row 3, column memory_mib: is blank",
		`workloads.csv, row 2, column tier: "gold"`, `workloads.csv, row 3, column replicas: "many"`, `settings.csv, row 2, column value: "x"`)
}

func TestAFloodOfProblemsIsCutShort(t *testing.T) {
	_, err := book("curves: curve,time,value" + strings.Repeat("; c,x,1", 3000)).Plan()
	lines := strings.Split(err.Error(), "\n")
	same(t, lines[maxProblems:], texts{"there are more problems after these 1000"})
}

func TestWarnings(t *testing.T) {
	for name, c := range (oneMessage{
		"a start at the horizon":         {texts{"settings: name,value; horizon,1d", "workloads: name,start,end; a,1d,; b,23h,9d"}, `row 2, column start: "1d" is at or past the horizon of 1d`},
		"a recovery past the horizon":    {texts{"settings: name,value; horizon,1d", "events: time,until,hosts; 1h,2d,h"}, "column until"},
		"a second quota for one product": {texts{"quotas: product,env; p,e; p,e"}, "row 3, column product: \"p\" already has a quota"},
		"quotas without products":        {texts{"quotas: team,gpus; p,1"}, "column product: is missing"},
		"a pool without hosts":           {texts{"pools: name; defalt"}, `has no hosts; did you mean "default"?`},
		"a limit that cannot be reached": {texts{"workloads: name,cpu_millicore,cpu_limit_millicore; a,1,2"}, "has no effect"},
		"following an endless service":   {texts{"workloads: name,after; a,; b,a"}, "a service that never ends"},
		"a note below the workloads":     {texts{"workloads: name,tier,gpus; a,online,0; Exported on Friday,,"}, "is alone in its row"},
		"a pool spelt in two ways":       {texts{"hosts: name,pool,cpu_millicore,memory_mib; a,games,4000,8192; b,Games,4000,8192; c,Games,4000,8192"}, `row 3, column pool: "Games" looks like "games"`},
		"a product unlike its quota":     {texts{"quotas: product; shop", "workloads: name,product; a,Shop."}, `"Shop." looks like "shop"`},
		"a curve spelt in two ways":      {texts{"curves: curve,time,value; day,0,1; DAY,1h,2"}, `"DAY" looks like "day"`},
		"a wide column without numbers":  {texts{"curves: time,web,notes; 0,1,quiet"}, "column notes: holds no numbers"},
		"a curve that ends before the start": {
			texts{"settings: name,value; start,2027-03-05", "curves: time,c; 2027-02-01,1; 2027-02-02,2"}, `is the only point of curve "c" that is used`},
	}) {
		t.Run(name, func(t *testing.T) {
			b := book(c.tables...)
			says(t, planOf(t, b).Warnings, c.want)
			says(t, planOf(t, b).Warnings, c.want) // from the curves that the table remembers
		})
	}
}
