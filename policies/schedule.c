#include "policies/schedule.h"

DECLARE_REGISTRY(schedules);

module_list schedule_list(void) {
    return MODULE_LIST("schedule", schedules);
}
