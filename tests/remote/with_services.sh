#!/usr/bin/env bash
# with_services.sh FOLDER COMMAND...: starts MinIO and Ray in FOLDER, and runs COMMAND in FOLDER/work.
# Only for scripts/remote, as the first process of the namespaces that it makes.
source "$(dirname "$0")/../../scripts/lib/common.sh"

bring_up_loopback
folder=$1
shift
mkdir "$folder"/{store,work}
for name in $(compgen -e); do
  [[ ! ${name^^} =~ ^(AWS_|MINIO_|RAY_)|_PROXY$ ]] || unset "$name"
done
trap '(($? == 0)) || tail -n 5 "$folder"/*.log >&2' EXIT

export AWS_ACCESS_KEY_ID=tokmill-test AWS_SECRET_ACCESS_KEY=only/for+loopback
export AWS_ENDPOINT_URL=http://127.0.0.1:9000 AWS_EC2_METADATA_DISABLED=true
export AWS_CONFIG_FILE=$folder/none AWS_SHARED_CREDENTIALS_FILE=$folder/none
MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY MINIO_BROWSER=off \
  MINIO_UPDATE=off HOME=$folder minio server --address 127.0.0.1:9000 "$folder/store" \
  &>"$folder/minio.log" &

export RAY_ADDRESS=127.0.0.1:6379 RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN=only-for-loopback
HOME=$folder ray start --head --node-ip-address=127.0.0.1 --num-cpus=2 --include-dashboard=false \
  --object-store-memory=100000000 --temp-dir="$folder/ray" &>"$folder/ray.log"
await 60 grep -q API: "$folder/minio.log"

cd "$folder/work"
"$@"
