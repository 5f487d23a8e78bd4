package discovery

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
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
		parsed, notes, err := parseHeaders(setting)
		if err != nil {
			return nil, err
		}
		s.Notes = append(s.Notes, notes...)
		maps.Copy(header, parsed)
	}
	return header, nil
}

// parseHeaders returns a setting's headers, and a note on each that it leaves out.
func parseHeaders(setting Setting) (header http.Header, notes []string, err error) {
	lines, err := valuesOf(setting)
	if err != nil {
		return nil, nil, err
	}
	header = http.Header{}
	for i, line := range lines {
		_, value, found := strings.Cut(line, ":")
		name, value := headerName(line), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, nil, setting.Errorf("entry %d is not a header", i+1).Fixf("Write it on one line as 'Name: value'")
		}
		switch name {
		case "Authorization":
			return nil, nil, setting.Errorf("Authorization carries the node's token").Fixf("Set token or token-file instead")
		case "Accept", "Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Expect",
			"Mcp-Protocol-Version", "Mcp-Session-Id", "Transfer-Encoding", "Upgrade":
			return nil, nil, setting.Errorf("clarkcant decides %s itself", name).Fixf("Leave it out")
		case "X-Clarkcant-Surface":
			// With this header a caller could pass for the person.
			notes = append(notes, "the header x-clarkcant-surface cannot be set, so it is left out")
		default:
			if value == "" || isPlaceholder(withoutBearer(value)) {
				notes = append(notes, "the header "+name+" is empty or an unexpanded ${...} placeholder, so it is left out")
				continue
			}
			header.Add(name, value)
		}
	}
	return header, notes, nil
}
