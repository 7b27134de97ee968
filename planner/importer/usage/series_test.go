package usage_test

import (
	"strings"
	"testing"

	"headroom/planner/csvio"
	"headroom/planner/importer"
)

func TestNoMessageShowsAnEnvironmentValue(t *testing.T) {
	const private = "container_env_password=hunter2 annotation_token=hunter2"
	base, cores := bookOf(t, twoHosts, shop), importer.Answers{"values": "cpu:cores"}
	for _, f := range []csvio.File{
		reply("a.json", 300, web1+": 1 1", "team=x "+private+": 1 1"),
		file("a.csv", `Time,shop.web,"{team=""x"", container_env_password=""hunter2""}"`+"\n1799020800000,1,1\n1799021100000,1,1\n"),
	} {
		o := add(t, base, cores, f)
		if o.Says("{team=x}"); strings.Contains(strings.Join(o.Notes, " "), "hunter2") {
			t.Errorf("%s: the notes show it: %q", f.Name, o.Notes)
		}
	}
	_, err := attempt(base, cores, reply("a.json", 300, web1+" team=x "+private+": 1 1", web1+" team=y "+private+": 1 1"))
	if err == nil || !strings.Contains(err.Error(), "team=y") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want the overlapping series named without their private labels", err)
	}
}
