#!/bin/sh
# Asks Clark something, follows up, and reads the conversation back.
# It uses the node that clarkcant is set up for; CLARKCANT_URL picks another.
set -eu

# A script keeps the id, since "last" moves when another script writes.
id=$(clarkcant new "Example conversation")

# -n leaves the script's own stdin alone.
clarkcant ask -n -c "$id" "Suggest a name for a small bakery."

# What is piped in goes with the words.
printf 'rye bread\nbánh mì\n' | clarkcant ask -c "$id" "It sells these:"

# With no words, stdin is the whole message.
echo "Make it shorter." | clarkcant ask -c "$id"

echo "--- $id ---"
clarkcant read "$id"
