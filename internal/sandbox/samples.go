package sandbox

import (
	_ "embed"
	"io"
	"net/http"
)

// The long replies that "markdown" streams.
var (
	//go:embed samples/english.md
	englishSample string
	//go:embed samples/vietnamese.md
	vietnameseSample string
)

// The one file that every "artifact" reply names.
const (
	artifactID      = "artifact_1"
	artifactType    = "text/csv"
	artifactContent = "colour,count\nred,3\ngreen,5\nblue,2\n"
)

type artifactRecord struct {
	Artifact struct {
		Digest    string `json:"digest"`
		SizeBytes int    `json:"sizeBytes"`
		MimeType  string `json:"mimeType"`
		Expired   bool   `json:"expired"`
	} `json:"artifact"`
}

func describeArtifact(id string) (*artifactRecord, error) {
	if id != artifactID {
		return nil, notFound("artifact")
	}
	var record artifactRecord
	record.Artifact.Digest = digest(artifactContent)
	record.Artifact.SizeBytes = len(artifactContent)
	record.Artifact.MimeType = artifactType
	return &record, nil
}

func serveArtifact(w http.ResponseWriter, id string) error {
	if id != artifactID {
		return refuse(http.StatusNotFound, "ARTIFACT_NOT_FOUND", "no such artifact")
	}
	w.Header().Set("Content-Type", artifactType)
	_, _ = io.WriteString(w, artifactContent) // The node ignores a caller that has left.
	return nil
}
