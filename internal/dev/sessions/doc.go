// Package sessions holds only tests: seeded random sessions between clients, the
// bridge and the sandbox, on a fake clock. They see what a client and the node
// see, and nothing of the bridge's own state.
//
// TestProtocol checks that every request gets one answer, whatever the input and
// the node do. TestConversations checks what those answers say, against its own
// record of what was sent and stored, and TestOverlappingCalls does so for a client
// that does not wait for one answer before its next call. The flags -seeds and
// -from choose the seeds.
package sessions
