/* global n, m, f, out */
const state={n:'',m:''};for(const i of [n,m]){i.value=state[i.id];i.oninput=()=>state[i.id]=i.value}
f.onsubmit=e=>{e.preventDefault();out.textContent=`Joined: ${state.n}/${state.m}`};window.ready=true
