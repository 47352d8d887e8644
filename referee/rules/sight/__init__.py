"""Who can see whom, and the ground that an army sees and threatens. All of it is advice."""
