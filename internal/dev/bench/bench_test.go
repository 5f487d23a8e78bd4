package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a bridge.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "relay" {
		relay(os.Args[2], os.Args[3])
		return
	}
	m.Run()
}

// relay is the least of bridges. With a fault, it loses text or answers twice.
func relay(endpoint, fault string) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request, _ := http.NewRequest(http.MethodPost, endpoint, strings.NewReader(lines.Text()))
		request.Header.Set("Authorization", "Bearer "+os.Getenv("CLARKCANT_TOKEN"))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		switch {
		case fault == "loses":
			answer = bytes.ReplaceAll(answer, []byte("compared it with last week's plan"), nil)
		case fault == "doubles" && bytes.Contains(answer, []byte(replyMark)):
			answer = bytes.Repeat(answer, 2)
		}
		fmt.Printf("%s\n", answer) // Like some real bridges, it leaves blank lines.
	}
}

func TestMeasuresSoundBridgesAndRejectsFaultyOnes(t *testing.T) {
	figures := "calls,cpu,delay,large-delay,launch,characters"
	if runtime.GOOS == "linux" {
		figures += ",peak-memory,idle-memory"
	}
	o, err := parseOptions([]string{"-rounds=1", "-duration=10ms", "-large-size=100000", "-batch=4", "-figures=" + figures, "any=any"}, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	o.bridges = nil
	for _, fault := range []string{"sound", "loses", "doubles"} {
		o.bridges = append(o.bridges, bridge{fault, []string{os.Args[0], "relay", "{mcp}", fault}})
	}

	var report strings.Builder
	failures := fmt.Sprint(run(o, &report, io.Discard))
	for _, want := range []string{"loses, calls: an answer of", "doubles, calls: no call with id"} {
		if !strings.Contains(failures, want) {
			t.Errorf("no %q among the failures:\n%s", want, failures)
		}
	}
	if strings.Contains(failures, "sound") || strings.Contains(report.String(), "Inf") || regexp.MustCompile(`(?m)^\|[^|]*\| failed`).MatchString(report.String()) {
		t.Errorf("the sound bridge lacks a figure:\n%s%s", &report, failures)
	}
}

func TestRatioPicksThePeerByRank(t *testing.T) {
	for f, want := range map[figure]string{
		{name: "low"}:                        "0.50",
		{name: "second", rank: 1}:            "0.25",
		{name: "high", higherIsBetter: true}: "0.10",
	} {
		r := results{{f.name, "a"}: {9, 1, 0}, {f.name, "b"}: {1, 3}, {f.name, "c"}: {10}, {f.name, "d"}: {4}}
		if got := ratio(f, bridge{name: "a"}, []bridge{{name: "b"}, {name: "c"}, {name: "d"}, {name: "failed"}}, r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A new connection costs a round trip for TCP and one for TLS, before the call's own.
func TestTheRemoteServerIsAsFarAsItSays(t *testing.T) {
	srv, err := startRemoteServer(&options{}, 10)
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	roots := x509.NewCertPool()
	roots.AddCert(srv.certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	for _, least := range []time.Duration{300 * time.Millisecond, 100 * time.Millisecond} {
		began := time.Now()
		response, err := client.Get(srv.url)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if took := time.Since(began); took < least || response.ProtoMajor != 2 {
			t.Errorf("a call over %s took %v, want at least %v", response.Proto, took, least)
		}
	}
}

func TestTheServerKeepsALogAsTheNodeDoes(t *testing.T) {
	srv := newServer(&options{conversations: 1}, 10)
	call := func(tool, arguments string) []byte {
		return bytes.Join(srv.appendAnswer(nil, fmt.Appendf(nil, `{"id":1,"method":"tools/call","params":{"name":%q,"arguments":{"conversationId":"c"%s}}}`, tool, arguments)), nil)
	}
	for i := range 150 {
		call("ask_clark", fmt.Sprintf(`,"text":"turn %d, \"quoted\""`, i+1))
	}
	for arguments, want := range map[string]string{
		``: `200 300 false turn 51, "quoted"`, `,"after":0`: `200 200 true turn 1, "quoted"`,
		`,"after":298`: `2 300 false turn 150, "quoted"`, `,"after":999`: `0 300 false `,
	} {
		var answer struct {
			Result struct {
				StructuredContent struct {
					Cursor   int
					HasNewer bool
					Messages []struct{ Blocks []struct{ Content string } }
				}
			}
		}
		if err := json.Unmarshal(call("read_conversation", arguments), &answer); err != nil {
			t.Fatal(err)
		}
		page, first := answer.Result.StructuredContent, ""
		if len(page.Messages) > 0 {
			first = page.Messages[0].Blocks[0].Content
		}
		if got := fmt.Sprint(len(page.Messages), page.Cursor, page.HasNewer, " "+first); got != want {
			t.Errorf("with %q: got %s, want %s", arguments, got, want)
		}
	}
}
