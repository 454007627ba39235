#!/bin/sh
# Uploads a file, waits for its result, and searches. It is safe to repeat.
# Usage: curl.sh FILE TASK_ID QUERY
set -eu

api() {
	curl --silent --show-error --fail-with-body --header "Authorization: Bearer $DOCMESH_TOKEN" "$@"
	echo
}

api "$DOCMESH_URL/v1/documents?taskId=$2" --form "file=@\"$1\""
api "$DOCMESH_URL/v1/tasks/$2/result?wait=60s"
api "$DOCMESH_URL/v1/search" --get --data-urlencode "q=$3"
