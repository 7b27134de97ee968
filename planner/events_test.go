package planner

import "testing"

func TestAnEventCanNameAnyHostOrZone(t *testing.T) {
	const hosts = "hosts: name,count,zone,cpu_millicore,memory_mib; a,1,x,1,1; b,1,y,1,1; a|b,2,x|y,1,1; c=d,2,US East,1,1"
	for cell, want := range map[string][]HostRange{
		"a|b": {{2, 2}}, "b|a": {{1, 1}, {0, 1}}, "a%7Cb-2|c%3Dd": {{3, 1}, {4, 2}}, "zone=US East": {{4, 2}}, "zone=x|y": {{2, 2}},
	} {
		same(t, plan(t, hosts, "events: time,hosts; 0,"+cell).Events[0].Hosts, want)
	}
}

func TestRemovingOneOfAnEventsZonesLeavesItsSelector(t *testing.T) {
	changes, _ := ParseChanges(texts{"-hosts/a"})
	after, err := book("hosts: name,zone,cpu_millicore,memory_mib; a,x,1,1; b,y,1,1", "events: time,hosts; 0,zone=x|y").WhatIf(changes)
	if err != nil {
		t.Fatal(err)
	}
	same(t, after.Events[0].Hosts, []HostRange{{0, 1}})
}
