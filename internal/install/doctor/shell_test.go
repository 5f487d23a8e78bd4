package doctor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"clarkcant/discovery"
)

func TestEveryPageOfToolsCounts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Params struct{ Cursor string }
		}
		if _ = json.NewDecoder(r.Body).Decode(&request); request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		page := `"tools": [{"name": "a"}, {"name": "b"}], "nextCursor": "second"`
		if request.Params.Cursor == "second" {
			page = `"tools": [{"name": "c"}]`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, "result": {"protocolVersion": "2025-06-18", %s}}`, request.ID, page)
	}))
	defer server.Close()
	address, _ := discovery.ParseAddress(server.URL)
	d := Doctor{Prober: &Prober{Connect: connect}}
	err := d.checkHandshake(t.Context(), &discovery.Settings{Address: address, Token: discovery.FixedToken("any", "the test")})
	if err != nil || !strings.Contains(d.report.Checks[0].Detail, " 3 tools") {
		t.Errorf("%v, %+v", err, d.report.Checks)
	}
}
