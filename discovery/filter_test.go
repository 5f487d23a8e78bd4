package discovery

import (
	"fmt"
	"testing"
)

func TestTheFilterOnlyNarrows(t *testing.T) {
	for _, c := range []struct {
		setup
		name string
		want string // what is in force, and the number of notes
	}{
		{setup{config: "deny-tool = ['a', 'b']", env: vars{"DENY_TOOL": "c, a,"}, args: []string{"--deny-tool=d"}}, KeyDenyTool, "[d c a b] 0"},
		{setup{config: "deny-tool = 'a,b'", args: []string{"--deny-tool=a"}}, KeyDenyTool, "[a b] 0"},
		{setup{config: "allow-tool = ['a']", args: []string{"--allow-tool=a,b"}}, KeyAllowTool, "[a] 1"},
		{setup{config: "allow-tool = ['a', 'b']", args: []string{"--allow-tool=b"}}, KeyAllowTool, "[b] 0"},
		{setup{env: vars{"ALLOW_TOOL": "a\nb"}}, KeyAllowTool, "[a b] 0"},
		{setup{config: "read-only = true", args: []string{"--read-only=false"}}, KeyReadOnly, "[true] 1"},
		{setup{config: "read-only = false", args: []string{"--read-only"}}, KeyReadOnly, "[true] 0"},
		{setup{}, KeyReadOnly, "[] 0"},
	} {
		settings, _, err := c.resolve(t)
		if err != nil {
			t.Fatal(err)
		}
		setting := settings.Get(c.name)
		if got := fmt.Sprint(setting.Values, len(settings.Notes)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestADenialRemembersItsSource(t *testing.T) {
	settings, _, err := setup{config: "deny-tool = 'a'", env: vars{"DENY_TOOL": "b"}, args: []string{"--deny-tool=c"}}.resolve(t)
	if err != nil {
		t.Fatal(err)
	}
	deny := settings.Get(KeyDenyTool)
	for tool, source := range map[string]Source{"a": File, "b": Variable, "c": Flag} {
		if deny.PartWith(tool).Source != source || fmt.Sprint(deny.From(source)) != "["+tool+"]" {
			t.Errorf("%s: got %+v", tool, deny.Parts)
		}
	}
}
