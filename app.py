"""Streamlit's entry. Each page stands alone, since a deep link can run one without this file."""

import streamlit as st

st.switch_page("pages/explore.py", query_params=st.query_params.to_dict())
