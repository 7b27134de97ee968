package planner

import (
	"testing"

	"pgregory.net/rapid"
)

func TestChangesKeepTheirText(t *testing.T) {
	for _, text := range (texts{
		"pools/games/cpu_ratio=1.5",
		"hosts/a100/count+=8",
		"workloads/*/replicas*=1.2",
		"workloads/product=shop/cpu_usage*=1.3",
		"quotas/shop:prod/gpus=16",
		"settings/horizon/value=30d",
		"workloads/ns%2Fweb/selector=k8s.io/a=b",
		"workloads/web/end=",
		"+hosts/new",
		"-hosts/old",
	}) {
		changes, err := ParseChanges(texts{text})
		if err != nil {
			t.Fatal(err)
		}
		same(t, changes[0].String(), text)
	}
}

func TestBadChangesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"pools/cpu_ratio=2": "is not a change",
		"+hosts":            "is not a change",
		"racks/a/count=1":   "names no table",
		"hosts/50%/count=1": "starts no escape",
		"+hosts/%FF":        "starts no escape",
		"hosts/a/count-=2":  "uses -=, which is no operation",
		"hosts/a/count/=2":  "uses /=, which is no operation",
		"hosts/a/count =8":  "in a link write += as %2B=",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := ParseChanges(texts{"hosts/a/count = 8", text})
			says(t, err, want)
		})
	}
}

func TestAnyNameCanBeAddressed(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune("aB/*=:%+- 2\né")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		product, env, column := name.Draw(t, "product"), name.Draw(t, "env"), name.Draw(t, "column")
		b := NewBook(NewTable(Quotas, texts{"product", "env", column}, texts{product + "x", env, ""}, texts{product, env, ""}))
		changes, err := ParseChanges(texts{SetCell(Quotas, column, "a/b=c", product, env).String()})
		if err == nil {
			b, err = b.Apply(changes)
		}
		if err != nil {
			t.Fatal(err)
		}
		same(t, texts{b.Table(Quotas).Cell(0, column), b.Table(Quotas).Cell(1, column)}, texts{"", "a/b=c"})
	})
}

func FuzzChanges(f *testing.F) {
	for _, seed := range [][2]string{
		{"+hosts/new", "hosts/new/count+=8"}, {"workloads/tier=online/cpu_usage*=1.3", "-hosts/a*"}, {"+quotas/a:b", "quotas/*/gpus=1"},
		{"curves/day/value*=2", "settings/horizon/value*=2"}, {"events/*/time+=-1d", "pools/*/evict_above+=-5%"}, {"-settings/*", "+curves/x"},
	} {
		f.Add(seed[0], seed[1])
	}
	base := book(racks, "curves: time,day; 0,1; 8h,2", "settings: name,value; horizon,9d", "events: name,time,hosts; e,2027-03-05,zone=x",
		"workloads: name,replicas,product,cpu_millicore,host,curve,duration,after; web,3,shop,100,a-1|b,day,,t; t,1,,1,,,1h,")
	f.Fuzz(func(t *testing.T, first, second string) {
		changes, err := ParseChanges(texts{first, second})
		if err != nil {
			return
		}
		again, err := ParseChanges(texts{changes[0].String(), changes[1].String()})
		if err != nil || again[0] != changes[0] || again[1] != changes[1] {
			t.Fatalf("%v reads back as %v (%v)", changes, again, err)
		}
		if after, err := base.Apply(changes); err == nil {
			if p, err := after.Plan(); (p == nil) == (err == nil) {
				t.Fatalf("got the plan %v and the error %v", p, err)
			}
		}
	})
}
