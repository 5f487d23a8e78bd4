#!/bin/sh
# Asks Clark something, follows up, and reads the conversation back.
# It uses the node that clarkcant is set up for; CLARKCANT_URL picks another.
set -eu

id=$(clarkcant new "Example conversation")

clarkcant ask -c "$id" "Suggest a name for a small bakery."

# A message can also come from stdin.
echo "Make it shorter." | clarkcant ask -c "$id"

echo "--- $id ---"
clarkcant read "$id"
