#!/bin/sh
# serve.sh EXTENSION MODEL PORT [PAGES] serves the search page, or another folder of pages, on
# loopback through nginx and two PHP-FPM workers, until it is interrupted. MODEL is MiniLM's folder.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
extension=$(realpath "$1")
port=$3
pages=$(realpath "${4:-$here/public}")
state=$(mktemp -d)
servers=
trap 'kill $servers 2>/dev/null || true; wait; rm -rf "$state"' EXIT
trap exit INT TERM
PATH=$PATH:/usr/sbin
export SEARCH_MODEL SEARCH_INDEX=$state/index.npy
SEARCH_MODEL=$(realpath "$2")

php -n -d extension="$extension" "$here/make_index.php" "$SEARCH_MODEL" "$SEARCH_INDEX"

cat >"$state/php.ini" <<INI
zend_extension = opcache
extension = "$extension"
display_errors = off
samebits.preload = "$SEARCH_MODEL/onnx/model.onnx, $SEARCH_MODEL/tokenizer.json"
INI

cat >"$state/fpm.conf" <<CONF
[global]
error_log = $state/fpm.log
[search]
listen = $state/fpm.socket
pm = static
pm.max_children = 2
clear_env = no
CONF

user=
[ "$(id -u)" != 0 ] || user="user root;"
cat >"$state/nginx.conf" <<CONF
$user
daemon off;
pid $state/nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path $state/body;
    fastcgi_temp_path $state/fastcgi;
    proxy_temp_path $state/proxy;
    scgi_temp_path $state/scgi;
    uwsgi_temp_path $state/uwsgi;
    server {
        listen 127.0.0.1:$port;
        keepalive_requests 1000000;
        location = / {
            fastcgi_pass unix:$state/fpm.socket;
            fastcgi_param SCRIPT_FILENAME "$pages/index.php";
            fastcgi_param REQUEST_METHOD \$request_method;
            fastcgi_param QUERY_STRING \$query_string;
        }
        location / {
            return 404;
        }
    }
}
CONF

# Waits for a server to make a file, or says why it ended.
await() {
    servers="$servers $!"
    until [ -e "$1" ]; do
        kill -0 $! 2>/dev/null || { cat "$state/fpm.log" >&2 && exit 1; }
        sleep 0.1
    done
}

"php-fpm$(php -n -r 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;')" -F -R -n \
    -c "$state/php.ini" -y "$state/fpm.conf" &
await "$state/fpm.socket"
nginx -e stderr -c "$state/nginx.conf" &
await "$state/nginx.pid"
echo "Serving http://127.0.0.1:$port/"
wait
