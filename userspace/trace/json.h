/* SPDX-License-Identifier: GPL-2.0 */
/* A record's parts as JSON. */
#ifndef PROBECTL_JSON_H
#define PROBECTL_JSON_H

#include "trace/stream.h"

/* Any bytes, in quotes and in ASCII. One that is not of UTF-8 stands for its code point. */
void json_string(FILE *out, struct span text);
/* ,"NAME":"TEXT" */
void json_member(FILE *out, const char *name, struct span text);
/* ,"place":…,"source":…,"caller":…, as far as they are known. */
void json_place(FILE *out, const struct hit *hit);
/* "a":1,"b":{…}, without the braces around them. False if there are none. */
bool json_fields(FILE *out, const struct hit *hit);

#endif
