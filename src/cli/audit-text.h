/* An audit, for people. */
#pragma once

#include "analysis/audit.h"

void audit_print (const Audit *audit);
