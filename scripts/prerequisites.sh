# shellcheck shell=bash
# Sourced by the other scripts. `need tool…` installs the tools that are missing, and says so first.

say() {
  printf '%s\n' "$*" >&2
}

fail() {
  say "$*"
  exit 1
}

has() {
  case $1 in
    chromium) has_browser ;;
    venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    # Without it, macOS shows a window on its own screen.
    Xvfb) [[ $(uname) == Darwin ]] || command -v Xvfb >/dev/null ;;
    # The tests that need it are for Linux alone.
    unshare) [[ $(uname) == Darwin ]] || command -v unshare >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

has_browser() {
  local browser
  for browser in "${CAVEMAN_BROWSE_CHROME:-chromium}" chromium chromium-browser google-chrome google-chrome-stable \
    microsoft-edge /opt/google/chrome/chrome \
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' \
    '/Applications/Chromium.app/Contents/MacOS/Chromium' \
    '/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge'; do
    command -v "$browser" >/dev/null && return
  done
  return 1
}

# package_for manager tool
package_for() {
  case $1:$2 in
    apt-get:chromium) if grep -qs '^ID=ubuntu' /etc/os-release; then echo chromium-browser; else echo chromium; fi ;;
    apt-get:cc) echo build-essential ;;
    apk:cc) echo build-base ;;
    *:cc) echo gcc ;;
    brew:node | brew:npm) echo node ;;
    *:node) echo nodejs ;;
    pacman:python3 | pacman:venv) echo python ;;
    apt-get:venv) echo python3-venv ;;
    *:venv) echo python3 ;;
    apt-get:sqlite3 | zypper:sqlite3) echo sqlite3 ;;
    *:sqlite3) echo sqlite ;;
    dnf:Xvfb | zypper:Xvfb) echo xorg-x11-server-Xvfb ;;
    pacman:Xvfb) echo xorg-server-xvfb ;;
    *:Xvfb) echo xvfb ;;
    dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
    dnf:ps | pacman:ps) echo procps-ng ;;
    *:ps) echo procps ;;
    *:unshare) echo util-linux ;;
    brew:chromium) echo google-chrome ;;
    *) echo "$2" ;;
  esac
}

as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  else
    has sudo || fail "There is no sudo. Run this as root, and then try again: $*"
    sudo "$@"
  fi
}

need() {
  local tool manager missing=() packages=()
  has cargo || fail 'Rust is missing. Install it from https://rustup.rs, and try again.'
  for tool; do has "$tool" || missing+=("$tool"); done
  ((${#missing[@]})) || return 0

  for manager in apt-get dnf pacman zypper apk brew ''; do has "$manager" && break; done
  [[ $manager ]] || fail "No known package manager was found. Install these, and try again: ${missing[*]}"
  for tool in "${missing[@]}"; do packages+=("$(package_for "$manager" "$tool")"); done
  say "Missing: ${missing[*]}. Installing with $manager: ${packages[*]}"
  case $manager in
    apt-get)
      as_root apt-get update -qq
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
      ;;
    dnf | zypper) as_root "$manager" install -y "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
    apk) as_root apk add "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
  esac >&2
}

# The pinned libraries and clients that the tests run against, and the linters.
need_node_packages() {
  need node npm
  node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' ||
    fail "Node $(node --version) is too old. Install version 18 or later, and try again."
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  say 'Installing the pinned test packages into node_modules/ with npm.'
  npm ci >&2
  cp package-lock.json node_modules/.installed-lock.json
}

# Installs scripts/<name>-requirements.txt into a virtual environment of its own, and prints the folder of its programs.
need_python_tools() {
  local folder requirements=scripts/$1-requirements.txt
  need python3 venv
  folder=$(target_folder)/python-$1
  if ! cmp -s "$requirements" "$folder/requirements.txt"; then
    say "Installing $requirements into $folder with pip."
    python3 -m venv "$folder" >&2 || exit
    "$folder/bin/pip" install -q --disable-pip-version-check -r "$requirements" >&2 || exit
    cp "$requirements" "$folder/requirements.txt"
  fi
  echo "$folder/bin"
}

# Where cargo builds, which a variable or a configuration file may have moved.
target_folder() {
  cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'
}
