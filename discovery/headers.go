package discovery

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// resolveHeaders joins header-file and header; the second wins on a shared name.
func (s *Settings) resolveHeaders() (http.Header, error) {
	header := http.Header{}
	lowestFirst := []Setting{s.Get(KeyHeaderFile), s.Get(KeyHeader)}
	if s.Node != "" {
		// Flags add to a named node's own headers.
		lowestFirst = slices.Concat(s.Get(KeyHeaderFile).Parts, s.Get(KeyHeader).Parts)
		slices.SortStableFunc(lowestFirst, func(a, b Setting) int { return cmp.Compare(a.Source, b.Source) })
	}
	for _, setting := range lowestFirst {
		if setting.Value() == "" || s.withheld(setting) {
			continue
		}
		lines := setting.Values
		if setting.Kind == Path {
			text, err := readFileOf(setting)
			if err != nil {
				return nil, err
			}
			lines = strings.Split(string(text), "\n")
		}
		parsed, err := s.parseHeaders(setting, lines)
		if err != nil {
			return nil, err
		}
		maps.Copy(header, parsed)
	}
	return header, nil
}

func (s *Settings) parseHeaders(setting Setting, lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" || (setting.Kind == Path && line[0] == '#') {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		if !found || name == "" || strings.ContainsFunc(name, outsideName) || strings.ContainsFunc(value, isControl) {
			return nil, setting.Errorf("entry %d is not a header\nWrite it on one line as 'Name: value'", i+1)
		}
		switch name {
		case "Authorization":
			return nil, setting.Errorf("Authorization carries the node's token\nSet token or token-file instead")
		case "Accept", "Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Expect",
			"Mcp-Protocol-Version", "Mcp-Session-Id", "Transfer-Encoding", "Upgrade":
			return nil, setting.Errorf("clarkcant decides %s itself\nLeave it out", name)
		case "X-Clarkcant-Surface":
			// With this header a caller could pass for the person.
			s.Notes = append(s.Notes, "the header x-clarkcant-surface cannot be set, so it is left out")
		default:
			if value == "" || isPlaceholder(withoutBearer(value)) {
				s.Notes = append(s.Notes, "the header "+name+" is empty or an unexpanded ${...} placeholder, so it is left out")
				continue
			}
			header.Add(name, value)
		}
	}
	return header, nil
}

func outsideName(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/;<=>?@[\]{}`, r)
}

func isControl(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f }
