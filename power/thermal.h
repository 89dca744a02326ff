/* Holds one chip just under a temperature, and says when it should be vacated. */
#ifndef POWER_THERMAL_H
#define POWER_THERMAL_H

struct thermal {
    double limit;
    double lowest; /* a chip that is too hot at this speed is not worth using */
    double speed;
    bool wants_vacating;

    double smoothed, integral, activity;
    double blind_for, hot_for, vacated_for, least_vacation; /* in seconds */
};

struct thermal thermal_start(double limit, double lowest);

/* `celsius` is NAN if the sensor failed. `allowed` is the speed that other limits permit. */
void thermal_observe(struct thermal *thermal, double celsius, double seconds, double activity,
                     double allowed);

#endif
