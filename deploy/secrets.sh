#!/bin/sh
# Writes random passwords for docker-compose.yml to .env beside it, or to the file named.
# One that is there already is kept, since the volumes remember it.
set -eu
file=${1:-$(dirname "$0")/../.env}
umask 077
touch "$file"
chmod 600 "$file"
[ -z "$(tail -c 1 "$file")" ] || echo >>"$file"
for name in DOCMESH_TOKEN POSTGRES_PASSWORD REDIS_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY GRAFANA_PASSWORD; do
	grep -q "^$name=." "$file" || echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')" >>"$file"
done
echo "The passwords are in $(realpath "$file")."
