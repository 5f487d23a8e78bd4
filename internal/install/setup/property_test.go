package setup

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/install/configfile"
)

// scribe writes messy but valid files for one client.
type scribe struct {
	*rand.Rand
	client clients.Client
	names  int
}

func (s *scribe) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *scribe) name() string {
	s.names++
	return fmt.Sprintf(`"%s%d"`, s.pick("a", "clarkcant", `\u00e9`, "日本", `q\"`), s.names)
}

func (s *scribe) gap() string {
	space := s.pick("", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    ", " \n")
	if s.client.Syntax != configfile.StrictJSON && s.IntN(4) == 0 {
		space += s.pick("/* , } */", "/*\n//\n*/", "// \"clarkcant\": { /*\n", "/***/") + s.gap()
	}
	return space
}

func (s *scribe) object(depth int, key string) string {
	members := make([]string, s.IntN(3))
	for i := range members {
		value := s.pick(`1.0e0`, `"//"`, `[ ]`, `null`, `"}"`)
		if depth > 0 && s.IntN(2) == 0 {
			value = s.object(depth-1, "")
		}
		members[i] = s.gap() + s.name() + s.gap() + ":" + s.gap() + value + s.gap()
	}
	if key != "" {
		members = append(members, s.gap()+`"`+key+`":`+s.gap()+s.object(1, "")+s.gap())
		s.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	text := "{" + strings.Join(members, ",")
	if s.client.Syntax == configfile.RelaxedJSON && len(members) > 0 {
		text += s.pick("", ",")
	}
	return text + s.gap() + "}"
}

func (s *scribe) toml() string {
	lines := []string{s.pick("", "# top"), s.name() + s.pick(" = 1", `='''`+"\n[x]\n'''", " = [\n 1, # one\n]")}
	tables := []string{"", "[mcp_servers]", "[ mcp_servers . a ] # a\ncommand = 'a'", "[[other]]\n  b = { c = 1 }"}
	if servers := s.pick("", "", "mcp_servers = {}", "mcp_servers = { a = {} }", "mcp_servers.a.command = 'a'"); servers != "" {
		lines, tables = append(lines, servers), tables[3:]
	}
	lines = append(lines, s.pick(tables...), s.pick("", " ", "# end"))
	return strings.ReplaceAll(strings.Join(lines[s.IntN(3):], "\n")+s.pick("", "\n", "\n\n"), "\n", s.pick("\n", "\r\n"))
}

func (s *scribe) file() string {
	mark := s.pick("", "", "\ufeff")
	switch {
	case s.client.Syntax == configfile.TOML:
		return mark + s.toml()
	case s.IntN(20) == 0:
		return mark + s.gap()
	}
	return mark + s.gap() + s.object(2, s.pick("", s.client.Key)) + s.gap()
}

// within reports whether outer has all of inner's bytes, in order.
func within(inner, outer string) bool {
	for i := range len(outer) {
		if inner != "" && inner[0] == outer[i] {
			inner = inner[1:]
		}
	}
	return inner == ""
}

func TestInstallThenUninstallGivesTheSameBytes(t *testing.T) {
	u := newUser(t)
	for seed := range uint64(240) {
		client := clients.Editable()[int(seed)%len(clients.Editable())]
		before := (&scribe{Rand: rand.New(rand.NewPCG(seed, 4)), client: client}).file()
		target := u.target(client.Name)
		u.write(target.Path, before)
		if _, err := u.setup().installAll(target); err != nil {
			t.Fatalf("seed %d: %q: %v", seed, before, err)
		}
		if client.RejectsMark {
			before = strings.TrimPrefix(before, "\ufeff")
		}
		after := u.read(target.Path)
		if entry := u.entry(target); entry.Command != testCommand || !within(before, after) {
			t.Fatalf("seed %d: %q became %q", seed, before, after)
		}
		u.uninstall(target)
		u.want(target.Path, before)

		// Without our record of the original, all but empty braces still comes back.
		u.write(target.Path, after)
		u.must(os.RemoveAll(u.setup().stateDir()))
		u.uninstall(target)
		if left := u.read(target.Path); !within(strings.Join(strings.Fields(before), ""), left) || strings.Contains(left, testCommand) {
			t.Fatalf("seed %d: %q was left as %q", seed, before, left)
		}
	}
}
