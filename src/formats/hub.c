/* The cache holds models--OWNER--NAME/snapshots/COMMIT/, and each branch's commit in refs/. */
#include "formats/hub.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef SBI_PORT
#include <pwd.h>
#endif

#include "base/error.h"
#include "base/integer.h"
#include "formats/input.h"
#include "formats/shown.h"

enum {
    LONGEST_NAME = 200,
    COMMIT_SIZE = 40
};

typedef struct hub_name {
    char repository[LONGEST_NAME + 1];
    const char *revision; /* NULL for main */
} hub_name;

/* Up to `most` words between slashes, none of which could lead out of a folder. */
static bool is_plain(const char *text, int most) {
    for (int words = 0; words < most; words++) {
        const size_t size =
            strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");
        if (size == 0 || *text == '.' || *text == '-' || text[size] != '/') {
            return size > 0 && *text != '.' && *text != '-' && text[size] == '\0';
        }
        text += size + 1;
    }
    return false;
}

static bool parse_name(hub_name *parsed, const char *name) {
    if (strlen(name) > LONGEST_NAME) {
        return false;
    }
    const size_t size = strcspn(name, "@");
    snprintf(parsed->repository, sizeof parsed->repository, "%.*s", (int)size, name);
    parsed->revision = name[size] ? name + size + 1 : NULL;
    return is_plain(parsed->repository, 2) && !strstr(parsed->repository, "--") &&
           (!parsed->revision || is_plain(parsed->revision, LONGEST_NAME));
}

static sb_status find_home(char path[SBI_PATH_SIZE]) {
    const char *home = getenv("HOME");
#ifdef SBI_PORT
    home = home && *home ? home : getenv("USERPROFILE");
    home = home ? home : "/";
#else
    struct passwd entry, *found = NULL;
    char room[SBI_PATH_SIZE];
    if (!home || !*home) { /* as under some web servers */
        getpwuid_r(getuid(), &entry, room, sizeof room, &found);
        home = found ? found->pw_dir : "/";
    }
#endif
    return sbi_path_join(path, "", home);
}

/* As huggingface_hub finds it. */
static sb_status find_cache(char path[SBI_PATH_SIZE]) {
    static const char *const places[][2] = {{"HF_HUB_CACHE", ""},
                                            {"HUGGINGFACE_HUB_CACHE", ""},
                                            {"HF_HOME", "hub"},
                                            {"XDG_CACHE_HOME", "huggingface/hub"}};
    const char *root = NULL, *rest = NULL;
    for (size_t i = 0; i < SBI_COUNT(places) && !(root && *root); i++) {
        root = getenv(places[i][0]);
        rest = places[i][1];
    }
    root = root && *root ? root : "~/.cache";
    *path = '\0';
    if (root[0] == '~' && (root[1] == '/' || root[1] == '\0')) {
        SBI_TRY(find_home(path));
        root += root[1] ? 2 : 1;
    }
    SBI_TRY(sbi_path_join(path, path, root));
    return sbi_path_join(path, path, rest);
}

static bool is_commit(const char *text) {
    return strspn(text, "0123456789abcdef") == COMMIT_SIZE && text[COMMIT_SIZE] == '\0';
}

/* Leaves `commit` empty if the cache doesn't know the revision. */
static sb_status find_commit(char *commit, const char *repository, const char *revision) {
    char path[SBI_PATH_SIZE], text[COMMIT_SIZE + 3] = "";
    SBI_TRY(sbi_path_join(path, repository, "refs"));
    SBI_TRY(sbi_path_join(path, path, revision));
    sbi_input input;
    if (!is_commit(revision) && sbi_check_regular(path) == SB_OK) {
        size_t got;
        SBI_TRY(sbi_name_file(sbi_input_open(&input, path), path));
        const sb_status status = sbi_input_read(&input, text, sizeof text - 1, &got);
        sbi_input_close(&input);
        SBI_TRY(sbi_name_file(status, path));
        text[strcspn(text, "\r\n")] = '\0';
        revision = text;
    }
    snprintf(commit, COMMIT_SIZE + 1, "%.40s", is_commit(revision) ? revision : "");
    return SB_OK;
}

static sb_status look_up(sbi_model_folder *folder, const hub_name *name, const char *also) {
    char cache[SBI_PATH_SIZE], entry[3 * LONGEST_NAME];
    const char *slash = strchr(name->repository, '/');
    snprintf(entry, sizeof entry, "models--%.*s%s%s", (int)strcspn(name->repository, "/"),
             name->repository, slash ? "--" : "", slash ? slash + 1 : "");
    SBI_TRY(find_cache(cache));
    SBI_TRY(sbi_path_join(folder->path, cache, entry));
    SBI_TRY(find_commit(folder->revision, folder->path, name->revision ? name->revision : "main"));
    SBI_TRY(sbi_path_join(folder->path, folder->path, "snapshots"));
    SBI_TRY(sbi_path_join(folder->path, folder->path, folder->revision));
    if (*folder->revision && sbi_path_is_folder(folder->path)) {
        return SB_OK;
    }
    sbi_fail_system("", ENOENT);
    return SBI_FAIL(SB_ERROR_IO,
                    "%s%s%s is %snot in the Hugging Face cache (%.300s). To get it, run: "
                    "hf download %s%s%s " SBI_HUB_PATTERNS,
                    name->repository, name->revision ? "@" : "",
                    name->revision ? name->revision : "", also, cache, name->repository,
                    name->revision ? " --revision " : "", name->revision ? name->revision : "");
}

sb_status sbi_hub_find(sbi_model_folder *folder, const char *name) {
    hub_name parsed;
    return parse_name(&parsed, name)
               ? look_up(folder, &parsed, "")
               : SBI_FAIL(SB_ERROR_VALUE, "\"%s\" is not a name on the Hugging Face hub",
                          SBI_SHOWN(name));
}

sb_status sbi_hub_resolve(sbi_model_folder *folder, const char *name) {
    struct stat about;
    const int error = stat(name, &about) != 0 ? errno : S_ISDIR(about.st_mode) ? 0 : ENOTDIR;
    if (error == 0) {
        *folder->revision = '\0';
        return sbi_path_join(folder->path, "", name);
    }
    hub_name parsed;
    if (error == ENOENT && parse_name(&parsed, name)) {
        return look_up(folder, &parsed, "not a folder, and ");
    }
    return sbi_name_file(sbi_fail_system("can't open the model's folder", error), name);
}
