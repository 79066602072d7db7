set -eu; f() { cd "${1:-web}" && CI=1 timeout 9 npx -y a@1 "$@" 2>&1 | tee log; }
for d in a 'b c'; do case $d in a|b*) f "$d" || true;; *) eval "uv run $d";; esac; done
if [ -n "$(cat <<EOF
`pip install -r r.txt`
EOF
)" ]; then sh -c 'cargo test a:: -- --exact' & fi
! rg -q -e '[[a' src | xargs -I {} curl https://u:p@a.test/{} >/tmp/a
[[ $((1 + 2)) == 3 ]] && x=(a b) && diff <(go test ./...) "${x[0]%%.*}"; exit $?
